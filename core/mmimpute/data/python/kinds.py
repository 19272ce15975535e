"""Recognising the objects of pandas and torch by what they can do."""

from __future__ import annotations

from typing import Any

import numpy as np

# Type checkers see these as `Any`, since the core imports neither library.
DataFrame = Any
Series = Any
Tensor = Any


def is_frame(value: object) -> bool:
    return hasattr(value, "iloc") and getattr(value, "ndim", 0) == 2


def is_series(value: object) -> bool:
    return hasattr(value, "iloc") and getattr(value, "ndim", 0) == 1


def is_tensor(value: object) -> bool:
    return hasattr(value, "new_tensor")


def has_ids(table: DataFrame | Series) -> bool:
    """Whether the index holds item ids. The index that pandas makes by default only counts the rows."""
    index = table.index
    counts_rows = getattr(index, "step", None) == 1 and index.start == 0
    return index.name is not None or not counts_rows


def tensor_values(tensor: Tensor) -> np.ndarray:
    """The values of a tensor on any device. Floats that NumPy lacks, such as bfloat16, become float32 exactly."""
    plain = tensor.detach().cpu()
    if str(plain.layout) != "torch.strided":
        plain = plain.to_dense()
    if plain.is_floating_point() and str(plain.dtype) not in ("torch.float16", "torch.float32", "torch.float64"):
        plain = plain.float()
    return plain.numpy()


def tensor_like(model: Tensor, values: np.ndarray) -> Tensor:
    """`values` on the device of `model`, in its dtype if that is a float. A parameter gives a new parameter."""
    plain = model.detach()
    if not plain.is_floating_point():
        plain = plain.new_tensor([]).double() if values.dtype == np.float64 else plain.new_tensor([]).float()
    if str(plain.layout) != "torch.strided":
        plain = plain.values() if not plain.is_sparse else plain.coalesce().values()
    tensor = plain.new_tensor(values)
    if any(kind.__name__ == "Parameter" for kind in type(model).__mro__):
        return type(model)(tensor, requires_grad=model.requires_grad)
    return tensor.requires_grad_(model.requires_grad)
