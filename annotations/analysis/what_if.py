"""Asking a model about a typed text. The worker answers in the quick lane, and nothing but the job is stored."""

import re
from dataclasses import dataclass
from typing import Any

from sqlmodel import select

from annotations.documents.stored import Spans
from annotations.jobs.requests import find_job, forget_jobs, submit
from annotations.people.rights import Member
from annotations.runs.choices import Choice, check_choice
from annotations.storage.tables.documents import DocumentRow
from annotations.typed_text import required
from core.documents import Chain, Document, Span, Turn
from core.errors import InputError
from core.evaluation.analysis.probes import Probe
from core.formats.native import to_record

LONGEST_TEXT = 20_000

_KIND = "what_if"
_KEPT_SECONDS = 3600
_SPEAKER = re.compile(r"([^:\n]{1,80}): (?=\S)")


@dataclass(frozen=True)
class Question:
    """Without a `pair`, the worker takes the likeliest. `off` are the knowledge phrases to do without."""

    choice: Choice
    document: Document
    pair: Spans | None = None
    off: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Answer:
    """`mentions` are those that can be asked about. `probe` is None if the text has no pair to propose.

    `chains` are those stored with every phrase on. `notice` says why the rules answered for the built-in model.
    """

    mentions: list[Span]
    probe: Probe | None
    chains: tuple[Chain, ...] = ()
    notice: str | None = None

    def to_record(self) -> dict[str, Any]:
        chains = [[chain.mentions, chain.kind] for chain in self.chains]
        probe = self.probe and self.probe.to_record()
        return {"mentions": self.mentions, "probe": probe, "chains": chains, "notice": self.notice}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Answer":
        chains = tuple(Chain(tuple(map(Span._make, mentions)), kind) for mentions, kind in record["chains"])
        probe = record["probe"] and Probe.from_record(record["probe"])
        return cls(list(map(Span._make, record["mentions"])), probe, chains, record["notice"])


def project_domains(member: Member) -> list[str]:
    with member.reading("adjudicator") as session:
        return sorted(
            session.exec(select(DocumentRow.domain).where(DocumentRow.project_id == member.project_id).distinct())
        )


def typed_document(typed: str, domain: str | None, is_thread: bool) -> Document:
    """A thread is typed one post a line, as "speaker: words"."""
    typed = required(typed, "a text", LONGEST_TEXT)
    if not is_thread:
        return Document("typed", typed, domain)
    text, turns = "", []
    for line in filter(str.strip, typed.split("\n")):
        opening = _SPEAKER.match(line)
        words = line[opening.end() :] if opening else line
        turns.append(Turn(len(text), len(text) + len(words), opening and opening[1]))
        text += words + "\n"
    return Document("typed", text[:-1], domain, turns=tuple(turns))


def as_typed(document: Document) -> str:
    if not document.is_thread:
        return document.text
    posts = ((turn.speaker, turn.span.of(document.text).replace("\n", " ")) for turn in document.turns)
    return "\n".join(f"{speaker.replace(':', ' ')}: {words}" if speaker else words for speaker, words in posts)


def ask(member: Member, question: Question) -> int:
    """Returns the job's id."""
    check_choice(member, question.choice)
    forget_jobs(member, _KIND, _KEPT_SECONDS)
    arguments = {"run_id": question.choice, "record": to_record(question.document), "off": sorted(question.off)}
    pair = question.pair and list(map(list, question.pair))
    return submit(member, "adjudicator", _KIND, "What if", pair=pair, **arguments)


def answer_to(member: Member, job_id: int) -> Answer | None:
    """None while the job waits or runs."""
    stored = find_job(member, job_id)
    if stored is None or stored[0].kind != _KIND:
        raise InputError("That question is gone. Ask it again.")
    job, result = stored
    if result is not None:
        return Answer.from_record(result)
    if not job.is_active:
        raise InputError(job.message)
    return None
