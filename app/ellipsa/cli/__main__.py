import sys

from ellipsa.cli.main import main  # Not relative: the bundle runs this file as a script.

sys.exit(main())
