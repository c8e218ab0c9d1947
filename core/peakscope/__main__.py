"""`python -m peakscope` is the `peakscope` command."""

import sys

from peakscope.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
