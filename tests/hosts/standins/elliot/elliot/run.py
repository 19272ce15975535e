import logging
from pathlib import Path

from elliot.dataset.dataset import DataSetLoader
from elliot.hyperoptimization import ModelCoordinator
from elliot.namespace.namespace_model import NameSpaceModel
from elliot.recommender import VBPR
from elliot.result_handler.result_handler import ResultHandler


def run_experiment(config_path):
    namespace = NameSpaceModel(config_path)
    namespace.fill_base()
    base = namespace.base_namespace
    logging.basicConfig(level=logging.INFO)
    folds, results = DataSetLoader(config=base).generate_dataobjects(), ResultHandler()
    for _, params in namespace.fill_model():
        outcomes = [ModelCoordinator(data, base, params, VBPR, at).single() for at, data in enumerate(folds)]
        results.add_oneshot_recommender(**outcomes[0])
    results.save(Path(base.path_output_rec_performance))
