"""How the stand-in refuses a call."""

from typing import Any


class SlackError(Exception):
    """Becomes Slack's reply: `ok` false, an error code, and perhaps more fields."""

    def __init__(self, code: str, **details: Any) -> None:
        super().__init__(code, details)
        self.code = code
        self.details = details


class RateLimited(SlackError):
    def __init__(self, retry_after: int) -> None:
        super().__init__("ratelimited")
        self.retry_after = retry_after
