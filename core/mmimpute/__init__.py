"""Fill missing item features from the item-item graph of the training interactions."""

from .api import evaluate, homophily, impute
from .errors import ImputationError
from .filling import Result
from .ranking import Score
from .settings import Settings

__version__ = "0.1.0"
__all__ = ["ImputationError", "Result", "Score", "Settings", "evaluate", "homophily", "impute"]
