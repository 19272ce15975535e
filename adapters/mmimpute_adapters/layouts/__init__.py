"""The ways in which hosts lay out a data set on disk. Each layout can detect, read and write its own."""

from .contract import Converted, Dataset, Layout
from .elliot_config import feature_folders, feature_keys
from .folders import folder_dataset, write_feature_files
from .lookup import LAYOUTS, find_layout, open_dataset, open_files

__all__ = [
    "LAYOUTS",
    "Converted",
    "Dataset",
    "Layout",
    "feature_folders",
    "feature_keys",
    "find_layout",
    "folder_dataset",
    "open_dataset",
    "open_files",
    "write_feature_files",
]
