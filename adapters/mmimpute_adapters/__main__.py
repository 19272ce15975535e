"""`python -m mmimpute_adapters`, for installs that put no `mmimpute` command on the path."""

from .cli import main

raise SystemExit(main())
