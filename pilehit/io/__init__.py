"""Sessions, recordings, live sources, tables and reports."""
