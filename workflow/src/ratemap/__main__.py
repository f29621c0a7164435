"""`python -m ratemap`."""

import sys

from ratemap.cli.main import main

sys.exit(main())
