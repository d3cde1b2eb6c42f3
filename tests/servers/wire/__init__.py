"""What each model vendor accepts and sends."""

from tests.servers.wire.anthropic import Messages
from tests.servers.wire.openai import Chat, Responses

WIRES = {"anthropic": Messages(), "responses": Responses(), "chat": Chat()}
