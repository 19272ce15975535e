from types import SimpleNamespace

import numpy as np
import pandas as pd


class Evaluator:
    def __init__(self, data):
        self.held_out = getattr(data, "val_dict", data.test_dict), data.test_dict

    def eval(self, lists):
        recalls = [
            np.mean(
                [len(set(dict(top[user])) & set(items)) / len(items) for user, items in split.items() if user in top]
            )
            for top, split in zip(lists, self.held_out)
        ]
        return {20: {"val_results": {"Recall": recalls[0]}, "test_results": {"Recall": recalls[1]}}}


class BPRMF:
    """Ranks items by their likeness to the user's items, half of which count twice. It reads no features."""

    def __init__(self, data, config, params):
        self._data, self._params, self._validation_metric, self._validation_k = data, params, "Recall", 20
        self._seed, self._results, self.evaluator = getattr(params, "seed", 42), [], Evaluator(data)
        self._model = SimpleNamespace(vectors=self.vectors())

    def vectors(self):
        return self._data.sp_i_train.T.toarray()

    @property
    def name(self):
        return f"{type(self).__name__}_seed={self._seed}"

    def train(self):
        for _ in range(self._params.epochs):
            # As in the forks, the fold stays shuffled.
            np.random.RandomState(self._seed).shuffle(self._data.edge_index)
            lists = self.get_recommendations(20)
            self._results.append(self.evaluator.eval(lists))

    def get_recommendations(self, k):
        data, vectors = self._data, self._model.vectors
        users, items = data.edge_index[::2].T
        tastes = data.sp_i_train @ vectors
        np.add.at(tastes, users, vectors[items])
        return self.process_protocol(k, tastes @ vectors.T, 0, len(tastes))

    def process_protocol(self, k, predictions, offset, offset_stop):
        data = self._data
        scores = np.where(data.sp_i_train.toarray(), -np.inf, predictions)
        lists = {
            user: [(data.private_items[item], row[item]) for item in np.argsort(-row, kind="stable")[:k]]
            for user, row in zip(data.users, scores)
        }
        return lists, lists

    def get_best_arg(self):
        return np.argmax([results[20]["val_results"]["Recall"] for results in self._results])

    def get_results(self):
        return self._results[self.get_best_arg()]


class VBPR(BPRMF):
    def vectors(self):
        return np.hstack([side.object.get_all_features() for side in vars(self._data.side_information).values()])


class Masked(VBPR):
    """Replaces the filled rows, as models that complete features by themselves do."""

    def vectors(self):
        vectors = super().vectors()
        vectors[[self._data.public_items[item] for item in range(1, 120, 7)], :16] = 0
        return vectors


class ProxyRecommender(BPRMF):
    name = property(lambda self: "stored")

    def train(self):
        table = pd.read_csv(self._params.path, sep="\t", names=["user", "item", "score"])
        lists = {user: list(zip(rows["item"], rows.score)) for user, rows in table.groupby("user")}
        self._results.append(self.evaluator.eval((lists, lists)))
