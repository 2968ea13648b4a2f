"""Format 2. Its steps are in `format_2`, and run in the order of their names."""

import importlib
import pkgutil

from annotations.storage.migrations import format_2

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for step in sorted(module.name for module in pkgutil.iter_modules(format_2.__path__)):
        importlib.import_module(f"{format_2.__name__}.{step}").upgrade()
