"""The versions of a project's guidelines, and their Markdown as HTML. `change_campaign` adds a version."""

from dataclasses import dataclass
from functools import lru_cache

from markdown_it import MarkdownIt
from sqlmodel import Session, col, select

from annotations.campaigns.campaign import Campaign, campaign_of
from annotations.people.rights import Member
from annotations.storage.tables.campaigns import GuidelinesRow
from annotations.storage.tables.projects import ProjectRow

# Line breaks are kept because guidelines from format 1 are plain text.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")


@dataclass(frozen=True)
class Guidelines:
    version: int
    reviews: str
    threads: str
    created: float


def guideline_versions(member: Member) -> list[Guidelines]:
    """Newest first."""
    ours = select(GuidelinesRow).filter_by(project_id=member.project_id).order_by(col(GuidelinesRow.version).desc())
    with member.reading("annotator") as session:
        if rows := session.exec(ours).all():
            return [Guidelines(row.version, row.reviews, row.threads, row.created) for row in rows]
        campaign, project = campaign_of(session, member.project_id), session.get_one(ProjectRow, member.project_id)
        return [Guidelines(1, campaign.review_guidelines, campaign.thread_guidelines, project.created)]


def guidelines_for(session: Session, project_id: int, campaign: Campaign, version: int | None, is_thread: bool) -> str:
    """The Markdown of that version, or else of the latest."""
    if version in (None, campaign.guidelines_version):
        return campaign.thread_guidelines if is_thread else campaign.review_guidelines
    earlier = session.get_one(GuidelinesRow, (project_id, version))
    return earlier.threads if is_thread else earlier.reviews


@lru_cache(maxsize=64)
def as_html(markdown: str) -> str:
    """Raw HTML stays text, an image becomes a link, and links open beside the page."""
    return str(_MARKDOWN.render(markdown)).replace("<a href=", '<a target="_blank" rel="noopener noreferrer" href=')
