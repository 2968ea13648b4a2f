"""Each annotator's progress, pace and time left."""

from annotations.campaigns.progress import PersonProgress, everyones_progress, own_progress
from annotations.people.rights import Member
from webapp.components.text import table


def show_people(member: Member) -> None:
    """An annotator sees only their own row."""
    people = everyones_progress(member) if member.can("adjudicator") else [own_progress(member)]
    if people:
        table(
            ["Annotator", "Documents", "Pairs", "Pace", "Time left"],
            [
                (
                    p.name,
                    f"{p.documents:,}",
                    f"{p.pairs:,}",
                    _pace(p),
                    _duration(p.minutes_left),
                )
                for p in people
            ],
        )


def _pace(person: PersonProgress) -> str:
    if person.pace:
        return f"{person.pace:.0f} pairs a minute"
    return f"{person.document_pace:,.0f} documents an hour" if person.document_pace else "–"


def _duration(minutes: float | None) -> str:
    if minutes is None:
        return "–"
    if 0 < minutes < 1:
        return "under 1 min"
    return f"{minutes:.0f} min" if minutes < 120 else f"{minutes / 60:,.0f} h"
