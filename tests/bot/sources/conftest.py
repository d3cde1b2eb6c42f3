import pytest


@pytest.fixture
def data(tmp_path):
    """An empty folder, so that every figure comes from the source under test."""
    for kind in ("docs", "campaigns"):
        (tmp_path / "data" / kind).mkdir(parents=True)
    return tmp_path / "data"
