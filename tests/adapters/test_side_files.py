import json
import pickle

import numpy as np
import pytest
import scipy.sparse as sp

from mmimpute_adapters.files import side_files

ITEMS = 120


def neighbours(count):
    return (np.arange(count)[:, None] + np.arange(1, 6)) % count


def lists(rows):
    return json.dumps(dict(enumerate(rows.tolist())))


def taken(folder, users):
    files, notes = side_files.files_to_copy(folder, (), users, ITEMS)
    left_out = {str(path.relative_to(folder)) for path in folder.rglob("*.*")} - set(files)
    assert all(name in notes[0] for name in left_out)
    return set(files)


@pytest.mark.parametrize("users", [80, 200])
def test_a_copy_takes_inputs_and_no_item_graph_whatever_their_names(tmp_path, users):
    np.save(tmp_path / "user_knn_graph.npy", neighbours(users))
    np.save(tmp_path / "user_sim.npy", np.eye(users))
    np.save(tmp_path / "categories.npy", neighbours(ITEMS) % 7)
    np.save(tmp_path / "item_graph_dict.npy", {0: [1]})
    sp.save_npz(tmp_path / "user_item_adj.npz", sp.eye(users, ITEMS, format="csr"))
    (tmp_path / "valMat.pkl").write_bytes(pickle.dumps(sp.eye(users, ITEMS, format="coo")))
    (tmp_path / "val.json").write_text(lists(neighbours(users) % ITEMS))
    (tmp_path / "titles.json").write_text(json.dumps({item: ["a", "title"] for item in range(ITEMS)}))
    (tmp_path / "audio_feat.pt").touch()
    inputs = {path.name for path in tmp_path.iterdir()}

    (tmp_path / "inter.json").write_text(lists(neighbours(ITEMS)))
    np.save(tmp_path / "dense.npy", np.eye(ITEMS))
    np.save(tmp_path / "nearest.npy", neighbours(ITEMS))
    np.save(tmp_path / "edges.npy", neighbours(ITEMS)[:, :2].T)
    np.savez(tmp_path / "both.npz", weights=np.ones((ITEMS, 5)), nearest=neighbours(ITEMS))
    sp.save_npz(tmp_path / "joint.npz", sp.eye(users + ITEMS, format="csr"))
    (tmp_path / "pickled.pkl").write_bytes(pickle.dumps(sp.eye(ITEMS, format="csr")))
    (tmp_path / "cache").mkdir()
    np.save(tmp_path / "cache" / "projected.npy", np.ones((ITEMS, 5)))
    assert taken(tmp_path, users) == inputs


def test_torch_files_go_by_their_shapes(tmp_path):
    torch = pytest.importorskip("torch")
    inputs = {"user_emb.pt": torch.ones(200, 8), "user_knn.pt": torch.eye(200).to_sparse()}
    graphs = {"a.pt": torch.eye(ITEMS), "b.pt": torch.eye(ITEMS).to_sparse(), "c.pt": torch.tensor(neighbours(ITEMS))}
    for name, content in {**inputs, **graphs, "d.pt": {"graph": {0: [1]}}}.items():
        torch.save(content, tmp_path / name)
    assert taken(tmp_path, 200) == set(inputs)


def test_links_that_lead_in_circles_are_passed_over(tmp_path):
    for name, other in (("a", "b"), ("b", "a")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "link").symlink_to(tmp_path / other)
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    assert side_files.files_to_copy(tmp_path, (), 200, ITEMS) == ({}, [])
