import numpy as np
from utils.topk_evaluator import TopKEvaluator


class Trainer:
    def __init__(self, config, model):
        self.config, self.model, self.evaluator = config, model, TopKEvaluator()
        self.best = {"recall@20": 0.0, "mean@20": 0.0}
        self.test_at_best = self.best

    def fit(self, train_data, valid_data=None, test_data=None):
        """Scores that change with the features, the splits, the random state and the loader's cursor."""
        for _ in range(self.config["epochs"] or 1):
            self.model.pre_epoch_processing()
            if not self._train_epoch(train_data):
                break
            valid, test = self.evaluate(valid_data, train_data), self.evaluate(test_data, train_data)
            if valid["recall@20"] > self.best["recall@20"]:
                self.best, self.test_at_best = valid, test
        return self.best["recall@20"], self.best, self.test_at_best

    def _train_epoch(self, train_data):
        graph = self.model.graph
        if np.isnan(graph).any():
            train_data.pr = 1
            return False
        noise = np.random.rand(train_data.dataset.get_user_num(), len(graph))
        self.model.scores = np.sin(1000 * np.round(graph, 4) + noise + train_data.pr + len(train_data.dataset.df))
        return True

    def evaluate(self, eval_data, train_data):
        scores, seen = self.model.scores.copy(), train_data.dataset.df
        scores[seen.userID, seen.itemID] = -np.inf
        lists = np.argsort(-scores[np.unique(eval_data.dataset.df.userID)], kind="stable")[:, :20]
        return self.evaluator.evaluate([lists[:50], lists[50:]], eval_data)
