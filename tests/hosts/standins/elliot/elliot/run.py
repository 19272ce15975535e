import logging
from pathlib import Path

from elliot import recommender
from elliot.dataset.dataset import DataSetLoader
from elliot.hyperoptimization import ModelCoordinator
from elliot.namespace.namespace_model import NameSpaceModel
from elliot.result_handler.result_handler import ResultHandler


def run_experiment(config_path):
    namespace = NameSpaceModel(config_path)
    namespace.fill_base()
    base = namespace.base_namespace
    logging.basicConfig(level=logging.INFO)
    folds, results = DataSetLoader(config=base).generate_dataobjects(), ResultHandler()
    for key, params in namespace.fill_model():
        model = getattr(recommender, key.rpartition(".")[2])
        outcomes = [ModelCoordinator(data, base, params, model, at).single() for at, data in enumerate(folds)]
        results.add_oneshot_recommender(**max(outcomes, key=lambda outcome: outcome["val_results"]["Recall"]))
    results.save(Path(base.path_output_rec_performance))
    if getattr(base.evaluation, "paired_ttest", False):
        results.save_best_statistical_results(stat_test="paired_ttest", output=base.path_output_rec_performance)
