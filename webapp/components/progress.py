"""Each annotator's progress, pace and time left."""

from annotations.campaigns.progress import everyones_progress, own_progress
from annotations.people.rights import Member
from webapp.components.text import table


def show_people(member: Member) -> None:
    """An annotator sees only their own row."""
    people = everyones_progress(member) if member.can("adjudicator") else [own_progress(member)]
    if people:
        table(
            ["Annotator", "Documents", "Pairs", "Pairs a minute", "Time left"],
            [
                (
                    p.name,
                    f"{p.documents:,}",
                    f"{p.pairs:,}",
                    f"{p.pace:.0f}" if p.pace else "–",
                    _duration(p.minutes_left),
                )
                for p in people
            ],
        )


def _duration(minutes: float | None) -> str:
    if minutes is None:
        return "–"
    return f"{minutes:.0f} min" if minutes < 120 else f"{minutes / 60:,.0f} h"
