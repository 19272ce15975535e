"""Features kept as one .npy matrix with a row an item."""

from __future__ import annotations

import io
from pathlib import Path

import numpy as np

from mmimpute import ImputationError
from mmimpute.toolkit import float_dtype, row_blocks


def load(path: Path) -> np.ndarray:
    """Map a .npy file read-only. Nothing is ever unpickled."""
    try:
        return np.lib.format.open_memmap(str(path), mode="r")
    except OSError as error:
        raise ImputationError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, EOFError) as error:
        cause = "holds Python objects" if "object" in str(error).lower() else "is empty, cut short or not .npy"
        raise ImputationError(
            f"{path} {cause} ({error}). Save it again, with numpy.save, as an array of numbers."
        ) from error


def header(shape: tuple[int, ...], dtype: np.dtype) -> bytes:
    """What comes before the values in the .npy file of a C-ordered array."""
    buffer = io.BytesIO()
    np.lib.format.write_array_header_1_0(buffer, {"descr": dtype.str, "fortran_order": False, "shape": shape})
    return buffer.getvalue()


def copy_to_file(path: Path, features: np.ndarray) -> np.ndarray:
    """Write a float copy by blocks, and map it for filling. Written first, a full disk is a plain error."""
    dtype = float_dtype(features)
    with open(path, "xb") as file:
        file.write(header(features.shape, dtype))
        for rows in row_blocks(len(features), int(np.prod(features.shape[1:]))):
            file.write(np.ascontiguousarray(features[rows], dtype).data)
    return np.load(path, mmap_mode="r+")
