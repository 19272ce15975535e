from pathlib import Path

import numpy as np


class AbstractRecommender:
    def pre_epoch_processing(self):
        pass


class GeneralRecommender(AbstractRecommender):
    def __init__(self, config, dataloader):
        folder = Path(config["data_path"] + config["dataset"])
        paths = folder / config["vision_feature_file"], folder / config["text_feature_file"]
        self.v_feat, self.t_feat = (np.load(path).astype("f4") if path.exists() else None for path in paths)
