"""Talking to Slack: who may ask, what messages look like, and getting them there."""
