"""Fill missing item features from the item-item graph of the training interactions.

The folders follow the steps that data takes: `config` reads the settings, `data` checks the input, `gaps` finds the
missing rows, `graph` builds Eq. 9, `methods` holds Eq. 11 to 14 and the other methods, and `diffusion` runs Eq. 10.
"""

from .api import evaluate, homophily, impute
from .config.settings import Settings
from .errors import ImputationError
from .evaluation import Score
from .filling import Outcome, Result
from .methods.contract import declare
from .methods.task import Task
from .parameters import Parameter

__version__ = "0.1.0"
__all__ = [
    "ImputationError",
    "Outcome",
    "Parameter",
    "Result",
    "Score",
    "Settings",
    "Task",
    "__version__",
    "declare",
    "evaluate",
    "homophily",
    "impute",
]
