"""Train one MMRec model, and print its Recall@20 on the validation and test splits as JSON.

Started by recall.py in a scratch folder, with MMRec's interpreter: SRC MODEL DATASET CONFIG_JSON [--plain]
Unless --plain is given, slow steps are swapped for faster ones that draw the same numbers and give the same sums.
"""

from __future__ import annotations

import copy
import json
import random
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

METRIC = "recall@20"


class SparseProduct(torch.autograd.Function):
    """torch.sparse.mm for a constant matrix, which is converted to CSR once and not sorted at every step."""

    @staticmethod
    def forward(context: Any, matrix: Any, dense: torch.Tensor) -> torch.Tensor:
        if not hasattr(matrix, "as_csr"):
            matrix.as_csr = matrix.coalesce().to_sparse_csr(), matrix.t().coalesce().to_sparse_csr()
        straight, context.transposed = matrix.as_csr
        return straight @ dense

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[None, torch.Tensor]:
        return None, context.transposed @ gradient.contiguous()


def draw_negatives(loader: Any, users: Any) -> torch.Tensor:
    """The draws that `random.sample` would make, without its overhead."""
    items, drawn = loader.all_items, []
    count, bits = len(items), len(items).bit_length()
    for user in users.tolist():
        seen, index = loader.history_items_per_u[user], count
        while index >= count or items[index] in seen:
            index = random.getrandbits(bits)
        drawn.append(items[index])
    return torch.from_numpy(np.array(drawn))


def fit_and_test_once(fit: Any, trainer: Any, train: Any, **splits: Any) -> tuple[float, Any, Any]:
    """MMRec scores the test split at every validation, but only the best epoch's score is reported."""
    score, best = trainer._valid_epoch, {"score": -1.0}

    def validate(split: Any) -> Any:
        if split is splits["test_data"]:
            return 0.0, {METRIC: 0.0}
        result = score(split)
        if result[0] > best["score"]:
            best.update(score=result[0], state=copy.deepcopy(trainer.model.state_dict()))
        return result

    trainer._valid_epoch = validate
    best_score, valid, _ = fit(trainer, train, **splits)
    trainer.model.load_state_dict(best["state"])
    return best_score, valid, score(splits["test_data"])[1]


def main(source: str, model: str, dataset: str, config: str, *flags: str) -> None:
    # MMRec reads its configs from the working folder, and writes its logs there.
    Path("configs").symlink_to(Path(source, "configs"))
    sys.path.insert(0, source)
    from common.trainer import Trainer
    from utils.dataloader import EvalDataLoader, TrainDataLoader
    from utils.quick_start import quick_start

    fit = Trainer.fit
    if "--plain" not in flags:
        fit = partial(fit_and_test_once, fit)
        torch.sparse.mm = SparseProduct.apply
        torch.optim.Adam = partial(torch.optim.Adam, fused=True)
        TrainDataLoader._sample_neg_ids = draw_negatives
        EvalDataLoader.get_eval_items = lambda loader: [set(items.tolist()) for items in loader.eval_items_per_u]

    def report(*args: Any, **keywords: Any) -> Any:
        outcome = fit(*args, **keywords)
        print(json.dumps({"valid": outcome[1][METRIC], "test": outcome[2][METRIC]}))
        return outcome

    Trainer.fit = report
    quick_start(model, dataset, json.loads(config), save_model=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
