"""Aligning a project's chains with the OntoNotes scheme, and choosing its test set."""

from dataclasses import replace

import pytest

from annotations.documents import scheme_alignment, splits
from annotations.documents.exports import Contents, export_project
from annotations.erasing import erase_person
from annotations.labelling import adjudication
from annotations.labelling.gold_counts import chain_corpora, chain_documents
from annotations.runs.training_requests import stream_gold
from core.corpora.representative import select_test_set
from core.corpora.schemes import RULES
from core.formats.reading import read_documents
from core.labels.links import crossing_spans
from tests.annotations.derived import assert_summaries_are_true
from tests.annotations.test_labellings import exported
from tests.core.corpora.test_representative import corpus
from tests.core.evaluation.analysis.marked import marked
from tests.projects import add_documents, colleague, new_project, one_pair_documents, open_workspace

TEXT = "[a|Tom] is [a|the doctor] in [l|Leeds]. [a|He] knows [w|what] we need. [w|The list] is long and [w|it] grows."


def preview(admin, rules=tuple(RULES)):
    return scheme_alignment.preview_alignment(admin, ["test"], rules, lambda _: None)


def gold(admin):
    return [(document.chains, document.pairs) for document in stream_gold(admin)]


def test_alignment_makes_only_the_chosen_changes_and_is_undone_whole(workspace, tmp_path):
    admin = new_project(workspace, [marked(TEXT)])
    before, (predicative, singleton, relative) = gold(admin), preview(admin)
    assert gold(admin) == before
    assert scheme_alignment.align(admin, RULES, [predicative]) == 1
    assert scheme_alignment.align(admin, RULES, [predicative, relative]) == 1
    ((chains, pairs),) = gold(admin)
    assert set(chains) == set(marked(TEXT.replace("[a|the doctor]", "the doctor").replace("[w|what]", "what")).chains)
    assert not any(pair.label for pair in pairs if predicative.change.removed[0] in pair.spans)
    assert preview(admin) == [singleton]
    assert_summaries_are_true(admin)

    export_project(admin, tmp_path / "all.jsonl", None, Contents(judgements=True))
    assert next(read_documents(tmp_path / "all.jsonl")).chains == chains
    assert (scheme_alignment.undo_alignment(admin), gold(admin), scheme_alignment.undo_alignment(admin)) == (
        1,
        before,
        0,
    )


def test_undoing_leaves_what_a_person_decided_since(tmp_path):
    admin = new_project(open_workspace(tmp_path), [marked(TEXT)])
    scheme_alignment.align(admin, RULES, preview(admin))
    adjudication.decide_chains(admin, adjudication.cases(admin)[0], [], "Nothing corefers.")
    assert (scheme_alignment.undo_alignment(admin), gold(admin)[0][0]) == (0, ())


def test_a_chosen_test_set_is_adopted_and_can_be_taken_back(tmp_path):
    admin = new_project(open_workspace(tmp_path), one_pair_documents(1))
    add_documents(admin, corpus()[::3], "lamps")
    assert chain_corpora(admin) == ["lamps"]
    before, documents = chain_documents(admin), splits.documents_to_split(admin, ["lamps"])
    selection = select_test_set(documents)
    undo = splits.move_documents(admin, selection.moves(documents))
    assert [own.name for own in chain_documents(admin) if own.split == "test"] == [own.name for own in selection.test]
    splits.move_documents(admin, undo)
    assert undo
    assert chain_documents(admin) == before


def test_undoing_acts_on_the_chosen_corpus_and_adds_no_pairs(tmp_path):
    admin = new_project(open_workspace(tmp_path), [marked(TEXT)])
    add_documents(admin, [replace(marked(TEXT), id="other")], "other")
    before = exported(admin)
    scheme_alignment.align(admin, RULES, scheme_alignment.preview_alignment(admin, ["test", "other"], RULES, str))
    aligned = exported(admin)
    assert scheme_alignment.undo_alignment(admin, ["other"]) == 1
    assert [(d.chains, d.pairs) for d in exported(admin)] == [(aligned[0].chains, ()), (before[1].chains, ())]


def test_an_alignment_outlasts_the_person_who_ran_it(tmp_path):
    admin = new_project(open_workspace(tmp_path), [marked(TEXT)])
    scheme_alignment.align(colleague(admin, "eve"), RULES, preview(admin))
    aligned = gold(admin)
    erase_person(admin.person, "eve")
    assert gold(admin) == aligned
    assert scheme_alignment.undo_alignment(admin) == 1


@pytest.mark.parametrize("rules", [RULES, ["apposition"]])
def test_on_real_documents_alignment_does_what_its_rows_say(tmp_path, data, rules):
    files = [data / "gum" / "native" / f"{name}.conllu" for name in ("GUM_news_homeopathic", "GUM_bio_byron")]
    admin = new_project(open_workspace(tmp_path), [document for file in files for document in read_documents(file)])
    before, proposals = exported(admin), preview(admin, rules)
    scheme_alignment.align(admin, rules, proposals)
    for old, new in zip(before, exported(admin), strict=True):
        was, now = ({span for chain in document.chains for span in chain.mentions} for document in (old, new))
        rows = {
            p.change: scheme_alignment.describe_proposal(p, proposals) for p in proposals if p.document.id == old.id
        }
        unannounced = was - now - {span for change in rows for span in change.removed}
        assert all(any(f"leaves “{span.of(old.text)}” alone" in row for row in rows.values()) for span in unannounced)
        assert any(change.added for change in rows)
        assert all((c.added in now) != ("leaves it alone" in row) for c, row in rows.items() if c.added)
        assert set(crossing_spans(now)) <= set(crossing_spans(was))
