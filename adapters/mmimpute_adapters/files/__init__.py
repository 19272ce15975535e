"""Reading and writing the files that data sets are made of. Plugins and layouts use only the names listed here."""

from . import scratch, side_files
from .features import FeatureFiles, names_in_copy
from .id_lists import list_reader, read_ids
from .interactions import Interactions
from .item_folder import write_items
from .matrices import Matrix, read_matrix
from .missed_images import MISSED_IMAGES, list_missed_images
from .npy import copy_to_file
from .output import REPORT, check_output, output_folder
from .pickles import NumpyUnpickler
from .tables import read_interactions, read_split_tables

__all__ = [
    "MISSED_IMAGES",
    "REPORT",
    "FeatureFiles",
    "Interactions",
    "Matrix",
    "NumpyUnpickler",
    "check_output",
    "copy_to_file",
    "list_missed_images",
    "list_reader",
    "names_in_copy",
    "output_folder",
    "read_ids",
    "read_interactions",
    "read_matrix",
    "read_split_tables",
    "scratch",
    "side_files",
    "write_items",
]
