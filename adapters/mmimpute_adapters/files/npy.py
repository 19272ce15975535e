""".npy files, which are mapped and written by blocks, so that they may be larger than memory."""

from __future__ import annotations

import io
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

import numpy as np

from mmimpute import ImputationError
from mmimpute.toolkit import float_dtype, row_blocks

from .reading import reading, suffix_of


def load(path: Path) -> np.ndarray:
    """Map a .npy file read-only."""
    with reading_arrays(path):
        return np.lib.format.open_memmap(str(path), mode="r")


@contextmanager
def reading_arrays(path: Path) -> Iterator[None]:
    """Turn NumPy's errors while reading `path` into messages. Nothing is ever unpickled."""
    with reading(path):
        try:
            yield
        except ImputationError:
            raise
        except (ValueError, EOFError) as error:
            if "object" in str(error).lower() and "pickled" not in str(error):
                raise ImputationError(
                    f"{path} holds Python objects, which are not safe to load. Save features as an array of numbers "
                    "(numpy.stack joins vectors), and ids as numbers or with .astype(str)."
                ) from error
            raise ImputationError(
                f"{path} is empty, cut short or not {suffix_of(path) or '.npy'}. Save it again with NumPy."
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
