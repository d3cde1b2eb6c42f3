"""Campaign data: read from exports, merged so that every amount counts once, and queried."""

from agent.campaigns.exports import COLUMNS_FILE, SUFFIXES
from agent.campaigns.warehouse import Campaigns, Warehouse

__all__ = ["COLUMNS_FILE", "SUFFIXES", "Campaigns", "Warehouse"]
