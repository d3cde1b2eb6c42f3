"""What workers do. Each job is safe to repeat."""
