"""Answers questions about the campaign data with figures that code computed."""

from agent.campaigns.query.catalog import coverage
from agent.campaigns.query.overview import overview
from agent.campaigns.query.request import BadQuery, NoRows, Query
from agent.campaigns.query.run import run_query

__all__ = ["BadQuery", "NoRows", "Query", "coverage", "overview", "run_query"]
