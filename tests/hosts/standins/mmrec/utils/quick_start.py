import importlib
import itertools
import logging

import numpy as np
from common.trainer import Trainer
from utils.configurator import Config
from utils.dataloader import RecDataset, TrainDataLoader


def quick_start(model, dataset, config_dict):
    config = Config(model, dataset, config_dict)
    logging.basicConfig(level=logging.INFO)
    train, valid, test = (TrainDataLoader(config, split) for split in RecDataset(config).split())
    keys, rows = config["hyper_parameters"], []
    for point in list(itertools.product(*(config[key] for key in keys))):
        config.final_config_dict.update(zip(keys, point))
        np.random.seed(config["seed"])
        train.pretrain_setup()
        built = getattr(importlib.import_module(f"models.{model.lower()}"), model)(config, train)
        rows.append(Trainer(config, built).fit(train, valid_data=valid, test_data=test))
    for _, on_valid, on_test in rows:
        logging.info("\n best valid: %s,\n best test: %s", str(on_valid), str(on_test))
