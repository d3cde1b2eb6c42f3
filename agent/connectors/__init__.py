"""Live sources. Each yields the same files that a folder does, so search and metrics exist once."""

from agent.connectors.connector import Connector, ConnectorError
from agent.connectors.settings import SETTINGS, Setting, configured

__all__ = ["SETTINGS", "Connector", "ConnectorError", "Setting", "configured"]
