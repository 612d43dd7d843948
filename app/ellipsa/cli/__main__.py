import sys

from ellipsa.cli.main import main

sys.exit(main())
