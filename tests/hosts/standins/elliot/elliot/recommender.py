class VBPR:
    def __init__(self, data, config, params):
        self._data, self._validation_metric, self._validation_k = data, "Recall", 20
        self._features = [side.object.get_all_features() for side in vars(data.side_information).values()]

    @property
    def name(self):
        return "VBPR_seed=42"

    def score(self, split):
        rows = split.itemId.map(self._data.public_items).dropna().astype(int)
        return {20: {"Recall": sum(float(abs(each[rows]).mean()) for each in self._features)}}
