"""Feature propagation: `rounds.py` has Eq. 10, `kernel.py` the matrix that it applies, and `routes.py` runs it."""

from .kernel import Kernel, power_series
from .routes import propagate, unreached

__all__ = ["Kernel", "power_series", "propagate", "unreached"]
