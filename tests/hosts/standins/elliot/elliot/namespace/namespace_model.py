from pathlib import Path
from types import SimpleNamespace

import yaml


class NameSpaceModel:
    def __init__(self, config_path):
        with open(config_path) as self.config_file:
            self.config = yaml.safe_load(self.config_file)

    def fill_base(self):
        experiment, folder = self.config["experiment"], Path(self.config_file.name).resolve().parent

        def section(values):
            relative = {k: v for k, v in values.items() if isinstance(v, str) and v.startswith(".")}
            paths = {k: str(folder / v.format(experiment["dataset"])) for k, v in relative.items()}
            return SimpleNamespace(**{**values, **paths})

        data = section({"dataloader": "DataSetLoader", "side_information": [], **experiment["data_config"]})
        if isinstance(data.side_information, list):
            data.side_information = [section(entry) for entry in data.side_information]
        self.base_namespace = SimpleNamespace(
            dataset=experiment["dataset"],
            data_config=data,
            splitting=section(experiment.get("splitting", {})),
            evaluation=section({"relevance_threshold": 0, **experiment["evaluation"]}),
            config_test=False,
            path_output_rec_performance=experiment.get(
                "path_output_rec_performance", f"{folder.parent}/results/{{0}}/performance"
            ).format(experiment["dataset"]),
        )

    def fill_model(self):
        for key, params in self.config["experiment"]["models"].items():
            yield key, SimpleNamespace(**params)
