"""The model that a campaign asks for: a resolver, a run, a version adapted from one, or imported predictions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from annotations.campaigns.adaptations import version_in_use
from annotations.campaigns.campaign import Campaign, campaign_of
from annotations.campaigns.suggestions import edition
from annotations.people.rights import Member
from annotations.runs.finished import run_row
from annotations.runs.training_requests import SNAPSHOT_FILE
from annotations.worker.claims import Claim
from annotations.worker.models import curated_knowledge, project_model, warm_model
from core.documents import Document
from core.formats.reading import read_documents
from core.labels.links import predicted_chains
from core.models.chains.pair_answers import answer_pairs
from core.models.contract import Model, Parsed
from core.models.names import BUILTIN, RULES, name_title
from core.predictions import Prediction, Resolved


@dataclass(frozen=True)
class Suggester:
    """It has a `model`, or else `imported` predictions by document. See `SuggestedRow` for the other fields."""

    campaign: Campaign
    edition: str
    source: str
    title: str
    model: Model | None = None
    imported: Mapping[str, Document] | None = None
    version: int = 0
    notice: str = ""

    def resolve(self, parsed: Sequence[Parsed]) -> Iterable[Resolved | None]:
        """None for a document that the imported predictions lack."""
        if self.model is not None:
            return self.model.resolve(parsed) if parsed else ()
        return (_as_resolved((self.imported or {}).get(document.id), (document, parse)) for document, parse in parsed)

    def in_scheme(self, document: Document, resolved: Resolved) -> Resolved:
        """The built-in model learnt lone mentions from reviews only. An adapted version knows the project's scheme."""
        is_as_shipped = self.source == BUILTIN and not self.version
        if not is_as_shipped or not document.is_thread:
            return resolved
        lone = {chain.mentions[0] for chain in resolved.singletons}
        chances = tuple((span, chance) for span, chance in resolved.mention_chances if span not in lone)
        return resolved._replace(singletons=(), mention_chances=chances)


def campaign_suggester(claim: Claim) -> Suggester:
    member, artefacts = claim.member, claim.member.workspace.artefacts
    with member.reading("admin") as session:
        campaign = campaign_of(session, member.project_id)
        asked = (campaign, edition(session, member.project_id, campaign))
        adapted = version_in_use(session, member.project_id, campaign)
        run = None if campaign.suggesting_run is None else run_row(session, member, campaign.suggesting_run)
    title = name_title(campaign.resolver) if run is None else f"run {run.id} ({run.name})"
    if run is not None and run.config is None:
        return Suggester(*asked, campaign.source, title, imported=_imported(artefacts.fetch(run.artefact)))
    if adapted is not None and adapted.artefact and adapted.version:
        model = warm_model(artefacts.fetch(adapted.artefact)).knowing(curated_knowledge(member))
        return Suggester(
            *asked, campaign.source, f"{title}, adapted version {adapted.version}", model, None, adapted.version
        )
    if campaign.source != BUILTIN:
        return Suggester(
            *asked, campaign.source, title, project_model(member, run.id if run else campaign.resolver).model
        )
    model, title, notice = project_model(member, None)
    return Suggester(*asked, RULES if notice else BUILTIN, title, model, notice=notice or "")


def proposing_model(member: Member, suggester: Suggester) -> Model | None:
    """The built-in model, in the version that suggests if it is that one. None leaves proposals to the parser."""
    if not suggester.campaign.model_proposals or suggester.notice:
        return None
    if suggester.source == BUILTIN:
        return suggester.model
    model, _, notice = project_model(member, None)
    return None if notice else model


def _as_resolved(predicted: Document | None, parsed: Parsed) -> Resolved | None:
    """A file with pairs alone gives the chains that those join."""
    if predicted is None or predicted.text != parsed[0].text or not predicted.is_labelled:
        return None
    chains = predicted_chains(predicted.pairs) if predicted.chains is None else predicted.chains
    scored = {
        pair.spans: Prediction(*pair.spans, pair.label if pair.probability is None else pair.probability, pair.label)
        for pair in predicted.pairs
        if pair.label is not None
    }
    resolved = Resolved(
        chains=tuple(chain for chain in chains if len(chain.mentions) > 1),
        singletons=tuple(chain for chain in chains if len(chain.mentions) == 1),
        proposed=tuple(scored.values()) if predicted.chains is None else (),
    )
    answers = answer_pairs(resolved, parsed[1], parsed[0].pairs)
    return resolved._replace(answers=tuple(scored.get((one.mention, one.anaphor), one) for one in answers))


@lru_cache(maxsize=1)
def _imported(artefact: Path) -> dict[str, Document]:
    return {document.id: document for document in read_documents(artefact / SNAPSHOT_FILE)}
