import pytest
from compute_rig import Rig


@pytest.fixture
def rig(ttnn, device, download):
    return Rig(ttnn, device, download)
