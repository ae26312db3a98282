"""python -m pilehit"""

import sys

from pilehit.cli import main

if __name__ == "__main__":
    sys.exit(main())
