"""The entry point of `heapsim report DIR`."""

import sys
from pathlib import Path

# Run as a folder, Python would import this package's `statistics` in place of its own.
sys.path.pop(0)
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from report.command import main

sys.exit(main(sys.argv[1:]))
