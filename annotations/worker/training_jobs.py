"""The course of a training job, whichever model it trains. After a worker's death it resumes from the run's draft."""

import shutil
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from annotations.runs.finished import score_sentence
from annotations.runs.gold_marks import scored_on
from annotations.runs.training_requests import SNAPSHOT_FILE
from annotations.storage.tables.runs import SnapshotRow
from annotations.worker.claims import Claim
from annotations.worker.results import Recorder, begin_run, finish_run
from annotations.worker.scoring import pair_scores, record_all
from annotations.worker.snapshot_jobs import Item, Reporter, scope_of
from core.documents import SPLITS, Document
from core.formats.writing import write_documents
from core.knowledge.lookup import Knowledge
from core.models.chains.config import ChainConfig
from core.models.folds.plans import FoldPlan
from core.models.folds.training import KnowledgeOf, cross_validate
from core.models.loading import load_folder
from core.models.manifest import HELD_OUT
from core.models.pairs.config import PairConfig
from core.models.runs import MANIFEST, read_manifest, write_json
from core.text.parses import Parse

_Train = Callable[[Sequence[Document], Sequence[Parse], Path, Reporter, Recorder], object]


@dataclass(frozen=True)
class TrainingJob:
    """`extra` is added to the manifest that the project keeps."""

    claim: Claim
    snapshot_id: int
    items: Sequence[Item]
    config: PairConfig | ChainConfig
    knowledge: Knowledge
    extra: dict[str, Any] = field(default_factory=dict)

    def train_once(self, train: _Train) -> str:
        """Training hands over its dev and test answers as it scores them, so nothing is resolved twice."""
        member, artefacts = self.claim.member, self.claim.member.workspace.artefacts
        run = begin_run(self.claim, self.claim.title, self.snapshot_id, self.config.to_record())
        recorder = Recorder(member, run.id, self.knowledge, keeps_chains=not self._splits_pairs)
        if not artefacts.exists(run.artefact):
            train(*self._data, artefacts.draft(run.artefact), Reporter(self.claim), recorder)
            artefacts.publish(run.artefact)
        folder = artefacts.fetch(run.artefact)
        manifest = read_manifest(folder)
        domains = set(filter(None, manifest.get("domains", ())))
        passed_over = [
            (document, parse)
            for _, document, parse in self.items
            if document.split in HELD_OUT and document.id not in recorder.ids
            if not domains or document.domain_name in domains
        ]
        if passed_over and not self._splits_pairs:  # They have only the other kind of gold.
            record_all(self.claim, load_folder(folder, self.config.device), passed_over, len(passed_over), recorder)
        manifest["metrics"] |= pair_scores(recorder, manifest)
        finish_run(member, run, manifest | self.extra, self._gold(SPLITS if self._splits_pairs else HELD_OUT))
        return f"Trained. {score_sentence(manifest['metrics'])}"

    def measure(self, plan: FoldPlan, knowledge: KnowledgeOf | None, **options: Any) -> str:
        """The run keeps the held-out answers and no model. `options` are those of `cross_validate`."""
        member, artefacts = self.claim.member, self.claim.member.workspace.artefacts
        run = begin_run(self.claim, self.claim.title, self.snapshot_id)
        if not artefacts.exists(run.artefact):
            draft = artefacts.draft(run.artefact)
            recorder = Recorder(member, run.id, self.knowledge, keeps_chains=not self._splits_pairs)
            options |= {"knowledge": knowledge, "on_progress": Reporter(self.claim), "on_resolved": recorder}
            manifest, predicted = cross_validate(*self._data, self.config, plan, draft / "folds", **options)
            write_documents(predicted, draft / SNAPSHOT_FILE)
            write_json(draft / MANIFEST, manifest)
            shutil.rmtree(draft / "folds")
            artefacts.publish(run.artefact)
        manifest = read_manifest(artefacts.fetch(run.artefact))
        # Experiment A needs no folds, as it learns from none of the documents that the others rotate.
        manifest["metrics"]["folds"] = folds = self.extra.get("experiment", {}).get("folds", plan.folds)
        finish_run(member, run, manifest | self.extra, self._gold(SPLITS if folds else HELD_OUT))
        return f"Measured. {score_sentence(manifest['metrics'])}"

    @property
    def _data(self) -> tuple[list[Document], list[Parse]]:
        return [item.document for item in self.items], [item.parse for item in self.items]

    @property
    def _splits_pairs(self) -> bool:
        return isinstance(self.config, PairConfig) and self.config.split == "paper"

    def _gold(self, splits: Collection[str]) -> dict[str, Any] | None:
        with self.claim.member.reading("adjudicator") as session:
            mark = session.get_one(SnapshotRow, self.snapshot_id).gold
        return scored_on(mark, splits, {domain for domain, _ in scope_of(self._data[0])})
