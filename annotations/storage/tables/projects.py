"""Projects."""

import secrets
from typing import Any

from sqlmodel import Field

from annotations.storage.tables.columns import FRESH_IDS, Numbered, json_column, now


class ProjectRow(Numbered, table=True):
    """`uid` keeps a browser's unsent labels apart from those of another workspace at the same address."""

    __tablename__ = "project"
    __table_args__ = (FRESH_IDS,)
    uid: str = Field(default_factory=lambda: secrets.token_hex(8))
    name: str = Field(unique=True)
    campaign: dict[str, Any] = json_column(default_factory=dict)
    cutoff: dict[str, Any] = json_column(default_factory=dict)
    created: float = now()
