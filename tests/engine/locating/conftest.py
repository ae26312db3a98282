import pytest

from tests.piles import anywhere, grid_labels, struck, trained


@pytest.fixture(scope="session")
def grid():
    return struck(grid_labels())


@pytest.fixture(scope="session")
def run(grid):
    return trained(grid)


@pytest.fixture(scope="session")
def between():
    return anywhere(24)
