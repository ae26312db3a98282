"""Starts the window."""

import multiprocessing
import sys

from pilehit.cli import main

if __name__ == "__main__":
    multiprocessing.freeze_support()
    sys.exit(main())
