"""Reading and writing the files that data sets are made of. Plugins and layouts use only the names listed here."""

from . import scratch, side_files
from .id_lists import list_reader, read_ids
from .interactions import Interactions, distinct
from .item_folder import write_items
from .matrix_file import copy_to_file
from .output import REPORT, check_output, output_folder

__all__ = [
    "REPORT",
    "Interactions",
    "check_output",
    "copy_to_file",
    "distinct",
    "list_reader",
    "output_folder",
    "read_ids",
    "scratch",
    "side_files",
    "write_items",
]
