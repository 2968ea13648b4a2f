"""What a file says differently about documents that the project already has, kept until an admin applies it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from sqlmodel import Session, col, select

from annotations.documents.search import own_columns
from annotations.documents.stored import StoredDocument
from annotations.documents.uploads import file_folder, passing_artefact
from annotations.jobs.requests import submit
from annotations.labelling.gold import gold_document
from annotations.people.rights import Member
from annotations.storage.tables.jobs import JobRow
from core.documents import Chain, Document
from core.errors import InputError
from core.formats.writing import write_documents
from core.labels.histories import has_histories, operations_of

LABELS = "labels"
_EXAMPLES = 50
_LONGEST_SHOWN = 200


class Difference(NamedTuple):
    """`part` is "labels", "domain", "split" or "column NAME"."""

    document: str
    part: str
    in_project: str
    in_file: str


@dataclass
class Differences:
    """`parts` counts the documents that differ in each part. `examples` has the first few of each."""

    names: set[str] = field(default_factory=set)
    parts: Counter[str] = field(default_factory=Counter)
    examples: list[Difference] = field(default_factory=list)

    def add(self, differences: Iterable[Difference]) -> None:
        for difference in differences:
            self.names.add(difference.document)
            self.parts[difference.part] += 1
            if self.parts[difference.part] <= _EXAMPLES:
                self.examples.append(difference)


@dataclass(frozen=True)
class Offer:
    """The differences that the import job `job_id` found."""

    job_id: int
    name: str
    documents: int
    parts: dict[str, int]
    examples: list[Difference]


def compare(stored: StoredDocument, arriving: Document) -> Iterator[Difference]:
    """What the file does not give is no difference. Nor are labels that equal today's gold, as an export's do."""
    if has_other_labels(stored, arriving):
        yield Difference(arriving.id, LABELS, *_label_changes(stored, arriving))
    before = {f"column {name}": value for name, value in own_columns(stored.imported).items()}
    before |= {"domain": stored.imported.domain_name, "split": stored.split}
    after = {f"column {name}": value for name, value in own_columns(arriving).items()}
    for part, value in ({"domain": arriving.domain, "split": arriving.split} | after).items():
        if value is not None and value != before.get(part):
            yield Difference(arriving.id, part, before.get(part, "")[:_LONGEST_SHOWN], value[:_LONGEST_SHOWN])


def has_other_labels(stored: StoredDocument, arriving: Document) -> bool:
    """Labels count in characters, so they mean nothing on a text that is spaced or decoded differently."""
    if arriving.text != stored.imported.text:
        return False
    if has_histories(new_histories(stored, arriving)):
        return True
    return not (_agrees(arriving, stored.imported) or _agrees(arriving, gold_document(stored, False)))


def new_histories(stored: StoredDocument, arriving: Document) -> Document:
    """Keeps the labels of people who have none here, and the decisions if none was made here.

    The others could be an earlier state of the project's own, which must not replace later work.
    """
    known, is_decided = stored.labellings, bool(stored.document.adjudications or stored.document.chain_adjudications)
    return replace(
        arriving,
        judgements=tuple(said for said in arriving.judgements if said.annotator not in known),
        chain_judgements=tuple(whole for whole in arriving.chain_judgements if whole.annotator not in known),
        adjudications=() if is_decided else arriving.adjudications,
        chain_adjudications=() if is_decided else arriving.chain_adjudications,
    )


def keep_offer(member: Member, name: str, differences: Differences, documents: Iterable[Document]) -> dict[str, Any]:
    """Stages the differing documents as an upload of their own, and returns the result for the import's job."""
    artefacts = member.workspace.artefacts
    with passing_artefact(member, "uploads") as key:
        write_documents(documents, file_folder(artefacts.draft(key), 0) / "differences.jsonl.gz")
        artefacts.publish(key)
    shown = {"documents": len(differences.names), "parts": differences.parts, "examples": differences.examples}
    return {"upload": key, "name": name} | shown


def list_offers(member: Member) -> list[Offer]:
    with member.reading("admin") as session:
        return [
            Offer(job.id, kept["name"], kept["documents"], kept["parts"], [*map(Difference._make, kept["examples"])])
            for job in session.exec(_offering_jobs(member).order_by(col(JobRow.id).desc()))
            if (kept := job.result)
        ]


def apply_offer(member: Member, job_id: int) -> int:
    """Returns the job that applies it."""
    with member.writing("admin") as session:
        kept = _take_offer(session, member, job_id)
    arguments = {"upload": kept["upload"], "options": {}, "name": kept["name"], "for_labelling": False}
    return submit(member, "admin", "import", f"Update from {kept['name']}", update_known=True, **arguments)


def discard_offer(member: Member, job_id: int) -> None:
    with member.writing("admin") as session:
        kept = _take_offer(session, member, job_id)
    member.workspace.artefacts.delete(kept["upload"])


def _offering_jobs(member: Member) -> Any:
    ours = select(JobRow).filter_by(project_id=member.project_id, kind="import", state="done")
    return ours.where(col(JobRow.result).is_not(None))


def _take_offer(session: Session, member: Member, job_id: int) -> dict[str, Any]:
    job = session.exec(_offering_jobs(member).where(JobRow.id == job_id)).first()
    if job is None:
        raise InputError("These differences have already been applied or discarded.")
    kept, job.result = dict(job.result), None
    return kept


def _agrees(arriving: Document, known: Document) -> bool:
    labels = {pair.spans: pair.label for pair in known.pairs}
    if any(pair.label not in (None, labels.get(pair.spans)) for pair in arriving.pairs):
        return False
    if arriving.chains is None or known.chains is None:
        return arriving.chains is None
    return _entities(arriving.chains, arriving) == _entities(known.chains, arriving)


def _entities(chains: Sequence[Chain], arriving: Document) -> set[object]:
    """Kinds count only if the file has some, as many formats cannot hold them."""
    has_kinds = any(chain.kind for chain in arriving.chains or ())
    return {(frozenset(chain.mentions), chain.kind if has_kinds else None) for chain in chains}


def _label_changes(stored: StoredDocument, arriving: Document) -> tuple[str, str]:
    """Spells out, for each side, the chains and the pair labels that the other lacks."""
    gold = gold_document(stored, False)
    asked = {pair.spans for pair in arriving.pairs if pair.label is not None}

    def lines(document: Document) -> list[str]:
        chains = (document.chains or ()) if arriving.chains is not None else ()
        return [
            " · ".join(span.of(gold.text) for span in sorted(chain.mentions))
            + (f" ({chain.kind})" if chain.kind else "")
            for chain in chains
        ] + [
            f"“{pair.anaphor.of(gold.text)}” → “{pair.mention.of(gold.text)}”: {'yes' if pair.label else 'no'}"
            for pair in document.pairs
            if pair.label is not None and pair.spans in asked
        ]

    ours, theirs = Counter(lines(gold)), Counter(lines(arriving))
    before, after = ("\n".join(only)[:_LONGEST_SHOWN] for only in (ours - theirs, theirs - ours))
    if people := {operation.annotator for operation in operations_of(new_histories(stored, arriving))}:
        after = f"Labels by {', '.join(sorted(people))}\n{after}".strip()
    return before or ("" if gold.is_labelled else "No labels"), after
