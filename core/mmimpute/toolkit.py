"""The core's public names for those who write a host plugin or a layout. Our own adapters use no others."""

from . import limits
from .blocks import row_blocks, slices
from .config.parsing import parse, parse_gap_keys, parse_hiding, parse_one, with_keys
from .config.settings import Action, Settings
from .data.catalogue import Catalogue, check_features
from .data.columns import columns_for, find_columns, refuse_unnamed_split, split_labels
from .data.ids import ItemId, ascending, distinct, id_key, positions
from .data.matching import gather_rows, leftover_notes, match_rows
from .data.modality import Copier, float_dtype
from .data.python.interactions import check_users_by_items
from .evaluation import QUICK_METHODS, rank
from .filling import fill
from .gaps import Gaps, find_gaps
from .gaps.lists import named_rows
from .methods import METHODS
from .methods.lookup import entry_points, import_named
from .names import match_modality, modality_key
from .parallel import progress, run_blocks, workers
from .randomness import remember_random_state
from .scores import homophilies
from .synthetic import make_catalogue

__all__ = [
    "METHODS",
    "QUICK_METHODS",
    "Action",
    "Catalogue",
    "Copier",
    "Gaps",
    "ItemId",
    "Settings",
    "ascending",
    "check_features",
    "check_users_by_items",
    "columns_for",
    "distinct",
    "entry_points",
    "fill",
    "find_columns",
    "find_gaps",
    "float_dtype",
    "gather_rows",
    "homophilies",
    "id_key",
    "import_named",
    "leftover_notes",
    "limits",
    "make_catalogue",
    "match_modality",
    "match_rows",
    "modality_key",
    "named_rows",
    "parse",
    "parse_gap_keys",
    "parse_hiding",
    "parse_one",
    "positions",
    "progress",
    "rank",
    "refuse_unnamed_split",
    "remember_random_state",
    "row_blocks",
    "run_blocks",
    "slices",
    "split_labels",
    "with_keys",
    "workers",
]
