"""The tables. Times are seconds since the epoch. A change here needs a migration; a test compares the two.

A backup copies the artefacts that a column named `artefact` points to.
"""

import importlib
import pkgutil

# Tables refer to each other by name, so none can be used until all are defined.
for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
