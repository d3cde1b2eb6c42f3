"""The Slack bot around the agent: listeners, jobs, storage and the command line."""
