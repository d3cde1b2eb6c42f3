from tests.bot.conftest import data, env, model, redis, slack  # noqa: F401
from tests.browser import page  # noqa: F401
