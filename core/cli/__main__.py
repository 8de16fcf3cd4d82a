"""`python -m redraft.core.cli` is the same as `redraft`."""

from .app import main

raise SystemExit(main())
