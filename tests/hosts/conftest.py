import pytest

from hosts.rigs import Elliot, MMRec
from support import small


@pytest.fixture(params=[None, "MMIMPUTE_ELLIOT", "MMIMPUTE_ELLIOT_PAPER"], ids=["standin", "upstream", "fork"])
def elliot(request, tmp_path):
    """The stand-in, real Elliot and the paper's fork in turn, each with the small data set."""
    rig = Elliot(tmp_path, request.param)
    small().save_elliot(rig.data)
    return rig


@pytest.fixture(params=[None, "MMIMPUTE_MMREC"], ids=["standin", "real"])
def mmrec(request, tmp_path):
    """The stand-in and real MMRec in turn, each with the small data set."""
    rig = MMRec(tmp_path, request.param)
    small().save_mmrec(rig.data)
    return rig
