"""`python -m ahirl`."""

import sys

from ahirl.cli import main

sys.exit(main())
