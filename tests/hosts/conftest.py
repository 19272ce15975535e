import pytest

from hosts.rigs import Elliot
from support import small


@pytest.fixture(params=[None, "MMIMPUTE_ELLIOT", "MMIMPUTE_ELLIOT_PAPER"], ids=["standin", "upstream", "fork"])
def elliot(request, tmp_path):
    """The stand-in, real Elliot and the paper's fork in turn, each with the small data set."""
    rig = Elliot(tmp_path, request.param)
    small().save_elliot(rig.data)
    return rig
