"""Running a host in a scratch copy. Real hosts are found through the variables in docs/contributing.md."""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

HERE = Path(__file__).parent
# Elliot's `data_config` and `splitting` for cross-validation.
UNSPLIT = {"strategy": "dataset", "dataset_path": "../data/{0}/all.tsv"}
THREE_FOLDS = {"test_splitting": {"strategy": "random_cross_validation", "folds": 3}}


def checkout(variable, python_variable):
    """The checkout and the interpreter that two environment variables name."""
    for name in (variable, python_variable):
        if not os.environ.get(name):
            pytest.skip(f"no real host: {name} is not set")
    return Path(os.environ[variable]), os.environ[python_variable]


class Rig:
    def __init__(self, folder, python):
        self.folder, self.python = folder, python
        self.temporary = folder / "tmp"
        self.temporary.mkdir()

    def environment(self, **more):
        return {**os.environ, "TMPDIR": str(self.temporary), "TF_CPP_MIN_LOG_LEVEL": "2", **more}

    def execute(self, arguments, cwd, ok=True, **variables):
        done = subprocess.run(
            [self.python, *map(str, arguments)],
            cwd=cwd,
            env=self.environment(**variables),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.log, self.status = done.stdout, done.returncode
        assert ok is None or (done.returncode == 0) == ok, self.log[-4000:]
        assert ok is not False or "Traceback" not in self.log, self.log[-4000:]
        return self.log

    def overlays(self):
        return list(self.temporary.glob("mmimpute-*"))

    def reports(self):
        return [json.loads(path.read_text()) for path in sorted(self.folder.rglob("imputation-*.json"))]


class MMRec(Rig):
    FAST = {"epochs": 2, "topk": [20], "metrics": ["Recall"], "learning_rate": 0.01, "eval_step": 2}  # noqa: RUF012

    def __init__(self, folder, variable=None):
        source, python = checkout(variable, "MMIMPUTE_MMREC_PYTHON") if variable else (None, sys.executable)
        super().__init__(folder, python)
        self.src = self.start = folder / "src"
        shutil.copytree(source / "src" if source else HERE / "standins" / "mmrec", self.src)
        (self.src / "configs" / "dataset").mkdir(exist_ok=True)
        self.use("shop")

    def use(self, name):
        self.name, self.data = name, self.folder / "data" / name

    def configure(self, model="FREEDOM", dataset_keys=(), **keys):
        """Write the data set's YAML, and cut the model's grid to one fast point with `keys` added."""
        dataset = yaml.safe_load((HERE.parents[1] / "docs" / "examples" / "mmrec_dataset.yaml").read_text())
        del dataset["imputation"]
        dataset.update(dataset_keys, inter_file_name=f"{self.name}.inter")
        (self.src / "configs" / "dataset" / f"{self.name}.yaml").write_text(yaml.safe_dump(dataset))
        path = self.src / "configs" / "model" / f"{model}.yaml"
        stock = path.with_suffix(".stock")
        if not stock.exists():
            shutil.copy(path, stock)
        values = yaml.safe_load(stock.read_text())
        grid = values.get("hyper_parameters", [])
        values.update({key: [value] if key in grid else value for key, value in self.FAST.items()})
        values.update({key: values[key][:1] for key in grid if key in values})
        path.write_text(yaml.safe_dump({**values, **keys}, sort_keys=False).replace("'1e-", "!!float '1e-"))

    def add_model(self, name, code, like="FREEDOM"):
        """Add a model with the config of another. Its `code` has `os`, `np` and `Path`."""
        imports = f"import os\nfrom pathlib import Path\nimport numpy as np\nfrom models.{like.lower()} import {like}\n"
        (self.src / "models" / f"{name.lower()}.py").write_text(imports + textwrap.dedent(code))
        configs = self.src / "configs" / "model"
        shutil.copy(next(configs.glob(f"{like}.stock"), configs / f"{like}.yaml"), configs / f"{name}.yaml")

    def script(self, code, ok=True):
        """Run a script of the user's own in place of main.py, and return each grid point's results."""
        return self.scores(self.execute(["-c", textwrap.dedent(code)], self.src, ok))

    def save_mapping(self, name, mapping):
        """Pickle with the host's NumPy, which may not read what a newer one writes."""
        self.data.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            [self.python, "-"],
            input=f"import numpy; numpy.save({name!r}, {mapping})".encode(),
            cwd=self.data,
            check=True,
        )

    def by_hand(self, data, model="FREEDOM", **keys):
        """The results on `data` without the line."""
        name = self.name
        self.use("by_hand")
        shutil.rmtree(self.data, ignore_errors=True)
        data.save_mmrec(self.data)
        scores = self.train(model, **keys)
        self.use(name)
        return scores

    def rows(self):
        """The rows of all results files."""
        return pd.concat(map(pd.read_csv, sorted(self.folder.rglob("imputation-*.csv"))), ignore_index=True)

    def command(self, model="FREEDOM"):
        return ["main.py", "-m", model, "-d", self.name]

    def train(self, model="FREEDOM", ok=True, variables=(), **keys):
        """Run main.py, and return each grid point's validation and test results."""
        self.configure(model, **keys)
        return self.scores(self.execute(self.command(model), self.src, ok, **dict(variables)))

    @staticmethod
    def scores(log):
        return re.findall(r"\n best valid: (.*),\n best test: (.*)", log)

    def spy(self, model="FREEDOM", config_dict=(), ok=True, **keys):
        """The features that the model's constructor received."""
        self.configure(model, **keys)
        out = Path(tempfile.mkdtemp(dir=self.folder))
        self.execute([HERE / "spy_mmrec.py", model, self.name, dict(config_dict), out], self.start, ok)
        seen = {path.name[: -len("_feat.npy")]: np.load(path) for path in out.iterdir()}
        names = {"v": "image", "visual": "image", "t": "text", "textual": "text"}
        return {names.get(name, name): values for name, values in seen.items()}


class Elliot(Rig):
    LOADERS = {  # noqa: RUF012
        "image": ("VisualAttribute", "visual_features"),
        "pca": ("VisualAttribute", "visual_pca_features"),
        "maps": ("VisualAttribute", "visual_feat_map_features"),
        "text": ("TextualAttribute", "textual_features"),
        "audio": ("AudioAttribute", "audio_features"),
    }

    def __init__(self, folder, variable=None):
        self.variable, self.upstream, self.real = variable, variable == "MMIMPUTE_ELLIOT", variable is not None
        python_variable = "MMIMPUTE_ELLIOT_PYTHON" if self.upstream else "MMIMPUTE_ELLIOT_FORK_PYTHON"
        if f"{variable}_PYTHON" in os.environ:
            python_variable = f"{variable}_PYTHON"
        found = checkout(variable, python_variable) if variable else (HERE / "standins" / "elliot", sys.executable)
        self.source, python = found
        super().__init__(folder, python)
        self.data, self.config = folder / "data" / "shop", folder / "config_files" / "shop.yml"
        self.config.parent.mkdir()
        self.results = folder / "results" / "shop"
        self.names = ["image"] if self.upstream else ["image", "text"]

    def model(self, name="VBPR", **more):
        values = {"meta": {"verbose": False}, "epochs": 1, "batch_size": 512, "factors": 8, "lr": 0.01}
        if self.upstream:
            return {name: {**values, **more}}
        loaders = [self.LOADERS[each][0] for each in self.names]
        modalities = [loader[: -len("Attribute")].lower() for loader in loaders]
        return {f"external.{name}": {**values, "modalities": str(modalities), "loaders": str(loaders), **more}}

    def configure(self, data_config=(), **keys):
        entries = {}
        for name in self.names:
            loader, key = self.LOADERS[name]
            entries.setdefault(loader, {"dataloader": loader})[key] = f"../data/{{0}}/{name}"
        experiment = yaml.safe_load((HERE.parents[1] / "docs" / "examples" / "elliot.yml").read_text())["experiment"]
        del experiment["imputation"]
        data = {**experiment["data_config"], "side_information": list(entries.values()), **dict(data_config)}
        experiment.update(
            dataset="shop",
            data_config={key: value for key, value in data.items() if value is not None},
            models=self.model(),
            backend="pytorch",
            external_models_path=str(self.source / "external" / "models" / "__init__.py"),
            path_log_folder=str(self.folder / "log"),
        )
        self.config.write_text(yaml.safe_dump({"experiment": {**experiment, **keys}}, sort_keys=False))

    def start(self, config, ok=True, **variables):
        """Run a config, and return the result rows by model name."""
        code = f"from elliot.run import run_experiment; run_experiment({str(config)!r})"
        shutil.rmtree(self.folder / "results", ignore_errors=True)
        self.execute(["-B", "-c", code], self.source, ok, **variables)
        return self.scores()

    def scores(self, folder=None):
        """The rows of Elliot's own table, by model name."""
        paths = (folder or self.folder).glob("results/*/performance/rec_cutoff_*")
        tables = [pd.read_csv(path, sep="\t") for path in paths]
        return {name: scores for table in tables for name, *scores in table.itertuples(index=False)}

    def train(self, ok=True, variables=(), **keys):
        self.configure(**keys)
        return self.start(self.config, ok, **dict(variables))

    def scores_of_saved(self, folder):
        """Train on a folder that `save` wrote."""
        self.start(folder / "config.yml")
        return list(self.scores(folder.parent).values())

    def rows(self):
        """The results file."""
        (path,) = self.results.glob("performance/imputation-*.csv")
        return pd.read_csv(path, dtype=str, keep_default_na=False).astype({"value": float})

    def spy(self, variables=(), **keys):
        """For each model and fold: its training pairs, and the vectors that it saw."""
        self.configure(**keys)
        self.execute(
            ["-B", HERE / "spy_elliot.py", self.config, self.folder / "seen.pkl"], self.source, **dict(variables)
        )
        return pickle.loads((self.folder / "seen.pkl").read_bytes())
