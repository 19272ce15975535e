"""Run in the host's interpreter, in place of main.py: saves the features that each model is given."""

import ast
import importlib
import sys
from pathlib import Path

import numpy as np

# GUME starts in the folder above its code.
source = Path("src" if Path("src").is_dir() else ".").resolve()
sys.path.insert(0, str(source))
package = "utils_package" if (source / "utils_package").is_dir() else "utils"
quick_start = importlib.import_module(f"{package}.quick_start").quick_start
base = importlib.import_module("common.abstract_recommender").GeneralRecommender
model, dataset, config_dict, out = sys.argv[1:]

if "torch" in sys.modules and not sys.modules["torch"].cuda.is_available():
    # Several models call .cuda() outright.
    sys.modules["torch"].Tensor.cuda = sys.modules["torch"].nn.Module.cuda = lambda self, *_: self


def remember(self, name, value):
    if name.endswith("_feat") and hasattr(value, "shape") and name not in vars(self).setdefault("spied", []):
        self.spied.append(name)
        np.save(Path(out, f"{name}.npy"), np.asarray(value.cpu() if hasattr(value, "cpu") else value))
    super(base, self).__setattr__(name, value)


base.__setattr__ = remember
quick_start(model, dataset, ast.literal_eval(config_dict))
