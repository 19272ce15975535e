from pathlib import Path

import yaml


class Config:
    def __init__(self, model, dataset, config_dict):
        files = self._load_dataset_model_config(["overall", f"dataset/{dataset}", f"model/{model}"])
        self.final_config_dict = {**files, **config_dict, "model": model, "dataset": dataset}
        self["hyper_parameters"] = list(dict.fromkeys([*self["hyper_parameters"], "seed"]))

    def _load_dataset_model_config(self, names):
        texts = (Path(f"configs/{name}.yaml").read_text() for name in names)
        return {key: value for text in texts for key, value in yaml.safe_load(text).items()}

    def __getitem__(self, key):
        return self.final_config_dict.get(key)

    def __setitem__(self, key, value):
        self.final_config_dict[key] = value

    def __contains__(self, key):
        return key in self.final_config_dict
