"""The real data loaders of MMSSL and DiffMM on the output of `convert` and `impute`. Their training needs a GPU."""

import numpy as np

from hosts.rigs import Rig, checkout
from support import small

ON_CPU = "import sys, numpy, torch; torch.Tensor.cuda = lambda self: self; sys.path.insert(0, {!r})\n"


def test_diffmm(tmp_path):
    source, python = checkout("MMIMPUTE_DIFFMM", "MMIMPUTE_MMREC_PYTHON")
    rig, data = Rig(tmp_path, python), small(["image", "text", "audio"])
    convert_and_impute(rig, data, "diffmm", "Datasets/tiktok")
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
    convert_and_impute(rig, data, "mmssl", "data/shop")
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


def convert_and_impute(rig, data, layout, out):
    """In the host's interpreter, since a pickle opens only under a SciPy like its writer's."""
    shop = data.save_mmrec(rig.folder / "shop")
    rig.execute(["-m", "mmimpute_adapters", "convert", shop, "--to", layout, "--out", "in"], rig.folder)
    rig.execute(["-m", "mmimpute_adapters", "impute", "in", "--out", out], rig.folder)


def assert_seen(folder, data):
    with np.load(folder / "seen.npz") as seen:
        for name, values in data.imputed().features.items():
            np.testing.assert_allclose(seen[name], values, atol=1e-5)
