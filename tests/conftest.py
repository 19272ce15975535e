import pytest
from hypothesis import settings

from support import SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture
def shared():
    """The folder of real data sets."""
    if not (SHARED / "office").is_dir():
        pytest.skip("the real data sets are absent: set MMIMPUTE_DATA to their folder")
    return SHARED
