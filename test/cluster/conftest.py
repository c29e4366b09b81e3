import pytest
from support.control_plane import ControlPlane


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Each file has its own, since Nodes and webhook configurations affect every pod."""
    with ControlPlane(tmp_path_factory.mktemp("control-plane")) as plane:
        yield plane
