"""What each path costs at a usual size, and at ten times that."""
