import pytest

from pilehit.io.session import Session


@pytest.fixture
def session(tmp_path_factory):
    with Session.create(tmp_path_factory.mktemp("session") / "site.h5") as session:
        yield session
