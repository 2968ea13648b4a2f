"""An analysis's tables and report. They are made when asked for, so that they have the edits of that moment."""

import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from annotations.people.rights import Member
from annotations.surveys.stored import Survey, find_survey
from core.errors import InputError
from core.opinions.exported_tables import OPINIONS, REWRITTEN, SUMMARY, write_opinions, write_summary
from core.opinions.report import REPORT, named_field, report_html

DOWNLOADS = {
    REPORT: "Report (HTML)",
    SUMMARY: "Counts by product and attribute (CSV)",
    OPINIONS: "Every opinion with its sentence (CSV)",
    REWRITTEN: "Texts with pronouns replaced (CSV)",
}


def write_download(
    member: Member,
    survey_id: int,
    name: str,
    folder: Path,
    by: Sequence[str] = (),
    group: tuple[str, str] | None = None,
) -> Path:
    """Write one of DOWNLOADS into `folder`. The report is broken down `by` those columns, and can be of one `group`."""
    survey = find_survey(member, survey_id)
    if name not in DOWNLOADS:
        raise InputError(f"An analysis has no such file. It has: {', '.join(DOWNLOADS)}.")
    path = folder / name
    with survey.open() as index:
        if name == REWRITTEN:
            shutil.copyfile(survey.folder / name, path)
        elif name == REPORT:
            fields = [named_field(index, column) for column in by]
            path.write_text(report_html(index, f"Opinions: {survey.name}", method(survey), fields, group), "utf-8")
        else:
            (write_summary if name == SUMMARY else write_opinions)(index, path)
    return path


def method(survey: Survey) -> str:
    day = datetime.fromtimestamp(survey.finished, UTC)
    return f"From {survey.source}, read on {day:%Y-%m-%d}. Pronouns were resolved by {survey.resolver}."
