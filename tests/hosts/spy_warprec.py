"""A callback for WarpRec that saves each data set's training pairs and features, and each model's scores."""

import numpy as np
import torch
from warprec.utils.callback import WarpRecCallback


def ids_by_index(info):
    return {f"{kind}s": sorted(info[f"{kind}_mapping"], key=info[f"{kind}_mapping"].get) for kind in ("user", "item")}


class Spy(WarpRecCallback):
    def __init__(self, folder):
        self.folder = folder

    def on_dataset_creation(self, main_dataset, val_dataset, validation_folds):
        datasets = {"main": main_dataset, "valid": val_dataset}
        datasets.update({f"fold{at}": fold for at, fold in enumerate(validation_folds)})
        for name, dataset in datasets.items():
            if dataset is not None:
                tables = {each: dataset.multimodal.get(each).numpy() for each in dataset.multimodal.names()}
                pairs = dataset.train_set.get_sparse().nonzero()
                np.savez(f"{self.folder}/{name}", pairs=pairs, **ids_by_index(dataset.info()), **tables)

    def on_training_complete(self, model):
        model.eval()
        with torch.no_grad():
            scores = model.predict(user_indices=torch.arange(model.n_users)).numpy()
        np.savez(f"{self.folder}/{model.name}", scores=scores, **ids_by_index(model.info))
