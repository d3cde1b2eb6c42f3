"""From the bytes of an export to its rows, and back."""

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", *WORKBOOKS)
COLUMNS_FILE = "columns.yaml"
"""Where a team names its own columns, among its exports."""
