"""Tables as people save them: one reader, one writer, and each kind of table on top."""
