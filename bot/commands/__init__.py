"""What each `footnote` command does."""
