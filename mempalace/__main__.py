import sys

from mempalace.cli.main import main

sys.exit(main())
