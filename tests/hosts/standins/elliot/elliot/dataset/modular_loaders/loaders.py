from pathlib import Path
from types import SimpleNamespace

import numpy as np


class VisualAttribute:
    key = "visual_features"

    def __init__(self, users, items, ns, logger):
        self.folder = Path(getattr(ns, self.key))
        self.items = items & {int(path.stem) for path in self.folder.iterdir()}
        self.item_mapping = dict(zip(self.items, range(len(self.items))))

    def create_namespace(self):
        return SimpleNamespace(__name__=type(self).__name__, object=self)

    def get_all_features(self):
        return np.vstack([np.load(self.folder / f"{item}.npy") for item in self.item_mapping])


class TextualAttribute(VisualAttribute):
    key = "textual_features"


class AudioAttribute(VisualAttribute):
    key = "audio_features"
