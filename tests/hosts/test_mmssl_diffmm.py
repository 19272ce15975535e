"""The real data loaders of MMSSL and DiffMM on the output of `mmimpute impute`. Their training needs a GPU."""

import pickle

import numpy as np

from hosts.rigs import Rig, checkout
from support import save_diffmm, save_mmssl, small

ON_CPU = "import sys, numpy, torch; torch.Tensor.cuda = lambda self: self; sys.path.insert(0, {!r})\n"


def test_diffmm(tmp_path):
    source, python = checkout("MMIMPUTE_DIFFMM", "MMIMPUTE_MMREC_PYTHON")
    rig, data = Rig(tmp_path, python), small(["image", "text", "audio"])
    folder = save_diffmm(data, tmp_path / "in")
    # A pickle opens only under a SciPy like its writer's.
    rewrite = "import pickle, scipy.sparse as sp; pickle.dump(sp.coo_matrix({}), open({!r}, 'wb'))"
    for path in folder.glob("*.pkl"):
        rig.execute(
            ["-c", rewrite.format(pickle.loads(path.read_bytes()).toarray().astype(int).tolist(), str(path))], tmp_path
        )
    rig.execute(["-m", "mmimpute_adapters", "impute", folder, "--out", "Datasets/tiktok"], tmp_path)
    code = """
from DataHandler import DataHandler
handler = DataHandler()
handler.LoadData()
numpy.savez('seen', image=handler.image_feats, text=handler.text_feats, audio=handler.audio_feats)
"""
    rig.execute(["-B", "-c", ON_CPU.format(str(source)) + code, "--data", "tiktok"], tmp_path)
    assert_seen(tmp_path, data)


def test_mmssl(tmp_path):
    source, python = checkout("MMIMPUTE_MMSSL", "MMIMPUTE_MMREC_PYTHON")
    rig, data = Rig(tmp_path, python), small()
    folder = save_mmssl(data, tmp_path / "in")
    rewrite = "import pickle, scipy.sparse as sp; pickle.dump(sp.csr_matrix({}), open('in/train_mat', 'wb'))"
    rig.execute(["-c", rewrite.format(data.train.toarray().astype(int).tolist())], tmp_path)
    rig.execute(["-m", "mmimpute_adapters", "impute", folder, "--out", "data/shop"], tmp_path)
    # Its trainer loads the features. It imports three packages that loading does not use.
    code = """
from unittest.mock import MagicMock
sys.modules.update({name: MagicMock() for name in ('dgl', 'visdom', 'torch.utils.tensorboard')})
torch.nn.Module.cuda = lambda self: self
import main
main.Logger = MagicMock()
trainer = main.Trainer({'n_users': main.data_generator.n_users, 'n_items': main.data_generator.n_items})
assert (trainer.n_users, trainer.n_items) == (200, 120)
numpy.savez('seen', image=trainer.image_feats, text=trainer.text_feats)
"""
    arguments = ["--data_path", "data/", "--dataset", "shop"]
    rig.execute(["-B", "-c", ON_CPU.format(str(source / "MMSSL")) + code, *arguments], tmp_path)
    assert_seen(tmp_path, data)


def assert_seen(folder, data):
    with np.load(folder / "seen.npz") as seen:
        for name, values in data.imputed().features.items():
            np.testing.assert_allclose(seen[name], values, atol=1e-5)
