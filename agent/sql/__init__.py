"""One read-only SELECT over the team's tables, in a child process."""
