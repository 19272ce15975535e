"""What a run leaves behind: reports, rows of results, and the tables and plots made from them."""

from .report import digest, slug

__all__ = ["digest", "slug"]
