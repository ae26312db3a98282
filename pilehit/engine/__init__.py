"""Numbers in, numbers out: no Qt and no files."""
