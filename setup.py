"""Builds a wheel whose only top-level name is `corefdesk`. All else about the package is in pyproject.toml.

The checkout keeps core/, annotations/ and webapp/ at its top. A wheel gets them as `corefdesk._core` and so on, with
their imports rewritten. So the code names its own modules only in `from ... import`, or through `__name__`.
"""

import re
import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

_INTERNAL = ("annotations", "core", "webapp")
_IMPORT = re.compile(rf"^(\s*from )({'|'.join(_INTERNAL)})\b(?=[\w.]* import )", re.MULTILINE)


class BuildUnderOneName(build_py):
    def run(self) -> None:
        if self.editable_mode:
            super().run()
            return
        built = Path(self.build_lib)
        shutil.rmtree(built, ignore_errors=True)
        super().run()
        for name in _INTERNAL:
            (built / name).rename(built / "corefdesk" / f"_{name}")
        for path in built.rglob("*.py"):
            path.write_text(_IMPORT.sub(r"\1corefdesk._\2", path.read_text(encoding="utf-8")), encoding="utf-8")
        for listing in Path().glob("*.egg-info/top_level.txt"):
            listing.write_text("corefdesk\n", encoding="utf-8")


setup(cmdclass={"build_py": BuildUnderOneName})
