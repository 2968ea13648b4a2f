"""`python -m corefdesk`, which also works in a checkout that has not been installed, as on a hosting platform."""

import os
from pathlib import Path

from corefdesk._cli.main import main

_root = Path(__file__).resolve().parent.parent
if (_root / "pyproject.toml").is_file():  # The app and the workers start in processes of their own.
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (str(_root), os.environ.get("PYTHONPATH"))))
main()
