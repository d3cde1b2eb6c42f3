"""Research: from a question to a checked answer. Knows nothing of Slack or the queue."""
