"""`python -m bench [one_host] [paths] [drift] [routers] [silence] [report] [watcher] [fleet] [why]`"""

import importlib
import sys

from .figures import missed

for part in sys.argv[1:]:
    importlib.import_module(f"bench.{part}").run()
sys.exit(f"Over the limit: {', '.join(missed)}" if missed else 0)
