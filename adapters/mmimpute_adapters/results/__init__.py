"""What a run leaves behind: reports, rows of results, and the tables and plots made from them.

A host's run writes with `recording` and `saving`. `mmimpute report` goes from `reading` through `trainings`,
`choosing` and `tables` to `markdown`, `latex` and `plot`, and `summary` holds those steps together.
"""

from .naming import digest, slug
from .reading import read_results
from .report import read_report
from .summary import summarise_results

__all__ = ["digest", "read_report", "read_results", "slug", "summarise_results"]
