"""A stand-in Slack workspace on loopback, and its page. The demo and the tests both use it."""
