from pathlib import Path

import numpy as np
from common.abstract_recommender import GeneralRecommender


class FREEDOM(GeneralRecommender):
    """Caches what it builds from the features beside the data, under a name that ignores them."""

    def __init__(self, config, dataloader):
        super().__init__(config, dataloader)
        cache = Path(config["data_path"] + config["dataset"], "mm_adj_10.pt")
        if not cache.exists():
            features = np.hstack([each for each in (self.v_feat, self.t_feat) if each is not None])
            cache.write_bytes(features.mean(axis=1).tobytes())
        self.graph = np.frombuffer(cache.read_bytes(), "f4")
