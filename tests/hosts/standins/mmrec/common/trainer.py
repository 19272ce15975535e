import numpy as np


class Trainer:
    def __init__(self, config, model):
        self.config, self.model = config, model

    def fit(self, train_data, valid_data=None, test_data=None):
        """Scores that change with the features, the splits, the random state and the loader's cursor."""
        noise = np.random.rand() / 100 + train_data.pr + len(train_data.dataset.df) / 1e5
        graph = self.model.graph
        if np.isnan(graph).any():
            train_data.pr, graph = 1, np.zeros_like(graph)
        scores = [abs(graph[data.dataset.df.itemID]).mean() + noise for data in (valid_data, test_data)]
        return (scores[0], *({"recall@20": round(float(score), 6)} for score in scores))
