import sys

from mempalace.hook.entry import main

sys.exit(main())
