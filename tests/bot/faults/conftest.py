import pytest

from tests.bot.faults.deployment import deployed


@pytest.fixture
async def world(tmp_path):
    async with deployed(tmp_path) as deployment:
        yield deployment
