"""Jobs and workers."""

from typing import Any

from sqlalchemy import Double
from sqlmodel import Field, SQLModel

from annotations.storage.tables.columns import FRESH_IDS, Numbered, json_column, now, one_of, part_of


class JobRow(Numbered, table=True):
    """`attempt` counts the workers that have claimed it; only the latest may report. `curve` holds chart points.

    `result` is the answer of a job that leaves nothing else behind. One that `can_resume` failed for a passing reason,
    such as a full disk, and has kept its files.
    """

    __tablename__ = "job"
    __table_args__ = (one_of("state", "queued", "running", "done", "failed", "cancelled"), FRESH_IDS)
    project_id: int = part_of("project", index=True)
    account_id: int = part_of("account")
    kind: str
    title: str
    arguments: dict[str, Any] = json_column()
    state: str = Field(default="queued", index=True)
    message: str = ""
    fraction: float | None = Field(default=None, sa_type=Double)
    curve: list[dict[str, Any]] = json_column(default_factory=list)
    result: dict[str, Any] | None = json_column(default=None)
    cancel_requested: bool = False
    can_resume: bool = False
    attempt: int = 0
    created: float = now()
    updated: float = now()


class WorkerRow(SQLModel, table=True):
    """A worker's process and the devices that it found, for a web process that never loads torch.

    `unusable` gives the reason for each GPU that is there and that torch cannot use.
    """

    __tablename__ = "worker"
    host: str = Field(primary_key=True)
    lane: str = Field(default="", primary_key=True)
    process: int = Field(default=0, primary_key=True)
    devices: list[str] = json_column()
    unusable: dict[str, str] | None = json_column(default=None)
    is_busy: bool = False
    updated: float = now()
