"""A release's data card, in Markdown, and the download that carries it."""

import re
import shutil
import zipfile
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from annotations.campaigns.guidelines import guideline_versions
from annotations.documents.exports import Contents, Download, export_project, offer_download, scratch_folder
from annotations.documents.releases import Make, Release, find_release, release_make
from annotations.people.rights import Member
from annotations.projects import list_projects
from annotations.wording import counted
from core.corpora.counts import corpus_tables
from core.documents import SPLITS
from core.errors import InputError
from core.formats.writing import output_format, replacing

CARD_FILE = "README.md"

_MARKUP = re.compile(r"([\\`*_\[\]<>|#&~$])")
_ORIGINS = {
    "blind": "Labelled here, without a model's help",
    "assisted": "Labelled here, with a model's suggestions or hints on screen",
    "imported": "Imported with labels",
}


def data_card(member: Member, release_id: int) -> str:
    release, make = find_release(member, release_id), release_make(member, release_id)
    project = next(project.name for project in list_projects(member.person) if project.id == member.project_id)
    sections = [
        f"# {_text(project)}: {_text(release.name)}",
        *_summary(release, make),
        "## Contents",
        *(f"### {title}\n\n{_table(columns, rows)}" for title, columns, rows in corpus_tables(make.counts)),
        "An entity is a chain marked as an object or an attribute or, in a document that has only pairs, a group that "
        "its positive pairs join. `corefdesk stats` gives the same tables from the files in the native format.",
        "## Sources",
        _shares("Import", make.sources.most_common(), release.documents),
        "## How it was labelled",
        _shares(
            "Origin of the gold", [(title, make.origins[key]) for key, title in _ORIGINS.items()], release.documents
        ),
        *_rounds(make.facts["rounds"]),
        "## Agreement",
        *_agreement(make.facts["agreement"]),
        "## Scheme",
        _scheme(make.facts),
        *_guidelines(member, make.facts),
    ]
    return "\n\n".join(sections) + "\n"


def write_release(member: Member, release_id: int, path: Path, format: str | None) -> list[str]:
    """Writes a zip with the data card and a file for each split. Returns what the format could not hold."""
    chosen, splits = output_format(Path(), format or "native"), release_make(member, release_id).counts.splits
    if not splits:
        raise InputError("Every document of this release has been deleted, so no file was made.")
    left_out: list[str] = []
    scratch = scratch_folder(member)
    try:
        with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(CARD_FILE, data_card(member, release_id))
            for split in (split for split in SPLITS if split in splits):
                part = scratch / f"{split}{chosen.extension}"
                lines = export_project(member, part, chosen.name, Contents(release=release_id, split=split))
                left_out += [f"{split.capitalize()}: {line}" for line in lines]
                archive.write(part, part.name)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return left_out


def prepare_release(member: Member, release_id: int, format: str) -> Download:
    name = re.sub(r"[^\w.-]+", "-", find_release(member, release_id).name).strip("-.")[:60] or "release"
    return offer_download(member, f"{name}.zip", lambda path: write_release(member, release_id, path, format))


def _summary(release: Release, make: Make) -> list[str]:
    day = datetime.fromtimestamp(release.created, UTC).date()
    sentences = [f"Gold coreference labels for {counted(release.documents, 'document')}, frozen in Corefdesk on {day}."]
    if held_back := make.facts["held_back"]:
        sentences.append(
            f"On that day, the labels of {counted(held_back, 'document')} were wholly or partly held back."
        )
    if release.deleted:
        sentences.append(f"The counts leave out {counted(release.deleted, 'document')} deleted for good since then.")
    return [" ".join(sentences), *filter(None, map(_text, release.note.split("\n\n")))]


def _shares(title: str, counts: Iterable[tuple[str, int]], total: int) -> str:
    rows = [(name, f"{count:,}", f"{count / (total or 1):.0%}") for name, count in counts]
    return _table([title, "Documents", "Share"], rows)


def _rounds(rounds: Sequence[dict[str, Any]]) -> list[str]:
    rows = [
        (number, f"{r['documents']:,}", r["people"], f"{r['overlap']:.0%}", f"Version {r['guidelines']}")
        for number, r in enumerate(rounds, 1)
    ]
    return [_table(["Round", "Documents", "People", "Labelled more than once", "Guidelines"], rows)] if rows else []


def _agreement(figures: Sequence[dict[str, Any]]) -> list[str]:
    if not figures:
        return ["No document had been labelled blind by two people, so agreement is not known."]
    rows = [
        (
            figure["measure"],
            "undefined, as only one label was used" if figure["value"] is None else f"{figure['value']:.3f}",
            counted(figure["on"], figure["unit"]),
        )
        for figure in figures
    ]
    return [
        "Between annotators who had no model's help, over the whole project on that day, before any decision. A "
        "comparison is one document that two people both finished.",
        _table(["Measure", "Value", "On"], rows),
    ]


def _scheme(facts: dict[str, Any]) -> str:
    review = "once an adjudicator has accepted them" if facts["needs_review"] else "even if that is one person"
    return (
        "A chain holds the mentions of one entity. A pair says whether an anaphor refers to an earlier mention, and a "
        "pair that is not listed is not a negative. In the native format, offsets are half-open and count code points. "
        f"The kinds of chain are: {_text(', '.join(facts['kinds']))}. Gold is an adjudicator's decision, or else the "
        f"imported labels, or else the labels on which all who labelled the document agree, {review}."
    )


def _guidelines(member: Member, facts: dict[str, Any]) -> list[str]:
    guidelines = next(one for one in guideline_versions(member) if one.version == facts["guidelines_version"])
    sections = [f"## Guidelines, version {guidelines.version}"]
    for title, markdown in (("Reviews", guidelines.reviews), ("Threads", guidelines.threads)):
        sections += [f"### {title}", "\n".join(f"> {line}".rstrip() for line in markdown.splitlines())]
    return sections


def _table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [columns, ["---"] * len(columns), *([_text(str(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(words: str) -> str:
    """Keeps users' words from being read as Markdown."""
    return _MARKUP.sub(r"\\\1", " ".join(words.split()))
