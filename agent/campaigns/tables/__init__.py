"""Every sheet as a table with all of its columns, typed, for SQL to read."""
