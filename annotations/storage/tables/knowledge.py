"""A project's knowledge and the edits to it."""

from sqlalchemy import UniqueConstraint

from annotations.storage.tables.columns import Numbered, now, one_of, part_of


class KnowledgeSourceRow(Numbered, table=True):
    """A domain's mined counts or an uploaded knowledge base. `domain` is empty for the latter."""

    __tablename__ = "knowledge_source"
    __table_args__ = (UniqueConstraint("project_id", "kind", "domain"), one_of("kind", "mined", "general", "affect"))
    project_id: int = part_of("project")
    kind: str
    domain: str = ""
    artefact: str
    summary: str
    created: float = now()


class CurationRow(Numbered, table=True):
    __tablename__ = "curation"
    __table_args__ = (
        UniqueConstraint("project_id", "domain", "word", "phrase"),
        one_of("action", "pin", "block", "add", "kind"),
    )
    project_id: int = part_of("project")
    domain: str
    word: str
    phrase: str
    action: str
