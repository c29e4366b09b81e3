import pytest
from support.server import Server, issue_certificates


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    return issue_certificates(tmp_path_factory.mktemp("certificates"))


@pytest.fixture
def serve(certificates):
    """Starts webhooks, and checks at the end that each stops cleanly."""
    servers = []

    def start(*arguments, tls=certificates, **options):
        servers.append(Server.with_files(tls, *arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
