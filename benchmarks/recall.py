"""Start MMRec or a fork of it on a CPU, with its slowest steps replaced by faster ones that compute the same.

Run it with MMRec's interpreter, in a folder for the logs. The imputation line does the rest: see docs/quality.md.
"""

from __future__ import annotations

import argparse
import random
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import yaml

plain_getitem = torch.Tensor.__getitem__


class SparseProduct(torch.autograd.Function):
    """torch.sparse.mm for a constant matrix, which is converted to CSR once and not sorted at every step."""

    @staticmethod
    def forward(context: Any, matrix: Any, dense: torch.Tensor) -> torch.Tensor:
        if not hasattr(matrix, "as_csr"):
            matrix.as_csr = matrix.coalesce().to_sparse_csr(), matrix.t().coalesce().to_sparse_csr()
        straight, context.transposed = matrix.as_csr
        return weighted_sums(straight, dense)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[None, torch.Tensor]:
        return None, weighted_sums(context.transposed, gradient)


def weighted_sums(matrix: torch.Tensor, dense: torch.Tensor) -> torch.Tensor:
    """`matrix @ dense`, through PyTorch's much faster kernel for sums of embeddings."""
    columns, starts, weights = matrix.col_indices(), matrix.crow_indices()[:-1], matrix.values()
    rows = dense.detach().contiguous()
    return torch.nn.functional.embedding_bag(columns, rows, starts, mode="sum", per_sample_weights=weights)


def get_rows(tensor: torch.Tensor, key: Any) -> torch.Tensor:
    """`tensor[rows]` and `tensor[rows, :]` by `index_select`, whose gradient is quicker to add up."""
    rows, *rest = key if isinstance(key, tuple) and key else (key,)
    whole_rows = all(isinstance(each, slice) and each == slice(None) for each in rest)
    if tensor.requires_grad and whole_rows and torch.is_tensor(rows) and rows.dtype == torch.long and rows.dim() == 1:
        return tensor.index_select(0, rows)
    return plain_getitem(tensor, key)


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


def speed_up() -> None:
    from utils.dataloader import EvalDataLoader, TrainDataLoader

    torch.set_flush_denormal(True)
    torch.sparse.mm = SparseProduct.apply
    torch.Tensor.__getitem__ = get_rows
    torch.optim.Adam = partial(torch.optim.Adam, fused=True)
    TrainDataLoader._sample_neg_ids = draw_negatives
    EvalDataLoader.get_eval_items = lambda loader: [set(items.tolist()) for items in loader.eval_items_per_u]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="MMRec's src folder, which is not written to")
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("model")
    parser.add_argument("dataset")
    parser.add_argument("changes", nargs="?", default="{}", help="keys that replace those of recall.yaml, as YAML")
    parser.add_argument("--plain", action="store_true", help="train without the speed-ups")
    args = parser.parse_args()

    sections = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())
    config = {**sections["all"], **sections[args.dataset], **sections[args.model], **yaml.safe_load(args.changes)}
    config["data_path"] = f"{args.data.resolve()}/"
    # MMRec reads its own configs from the working folder.
    if not Path("configs").exists():
        Path("configs").symlink_to(args.source.resolve() / "configs")
    sys.path.insert(0, str(args.source.resolve()))
    # Some models call .cuda() whatever the config says.
    torch.Tensor.cuda = lambda tensor, device=None: tensor
    if not args.plain:
        speed_up()
    from utils.quick_start import quick_start

    quick_start(args.model, args.dataset, config, save_model=False)


if __name__ == "__main__":
    main()
