import subprocess
import sys

import pytest

from core.errors import InputError
from core.knowledge.affect import Affect
from core.knowledge.curation import Edit, select
from core.knowledge.general import GeneralKnowledge, Triple
from core.knowledge.lookup import FILE_NAME, MAX_PHRASES, Knowledge, build_knowledge
from core.knowledge.mining import mine_domains
from core.knowledge.phrases import head_distances
from core.knowledge.ranking import Cutoff
from tests.core.knowledge.test_mining import REVIEWS
from tests.core.parsed import review, span

GENERAL = GeneralKnowledge(
    (
        Triple("lid", "UsedFor", "cover a pot"),
        Triple("jar", "HasA", "screw lid"),
        Triple("lid", "NotCapableOf", "fly"),
        Triple("lid", "IsA", "cover"),
    )
)
AFFECT = Affect({"rattle": [-0.5, 0.25]})
TOP_ONE = Cutoff(top_k=1, min_count=1)


def build(*more, **sources):
    return build_knowledge(*zip(*map(review, REVIEWS), *more, strict=True), **sources)


def look_up(knowledge, words, domain="kettle"):
    document, parse = review("I cleaned the lids of a green Kestrel and dried it.")
    return [(phrase.text, phrase.source) for phrase in knowledge.phrases(domain, parse, span(document, words))]


def test_a_mention_gets_the_phrases_of_its_nouns_from_every_source():
    assert look_up(build(general=GENERAL), "the lids of a green Kestrel") == [
        ("kettle", "kind-of"),
        ("rattle", "domain"),
        ("cover", "general"),
        ("cover a pot", "general"),
        ("jar", "general"),
    ]


def test_a_pronoun_or_a_space_has_no_knowledge():
    assert look_up(build(general=GENERAL), "it") == look_up(build(general=GENERAL), " ") == []


def test_an_unseen_domain_has_only_general_knowledge():
    assert {source for _, source in look_up(build(general=GENERAL), "the lids", "lamp")} == {"general"}


def test_only_a_single_domain_serves_documents_that_name_none():
    assert look_up(build(), "the lids", None) == [("rattle", "domain")]
    assert look_up(build(review("The shade glows.", "lamp")), "the lids", None) == []


@pytest.mark.parametrize(
    ("edits", "kept", "added"),
    [
        ([], ["rattle"], []),
        ([("rattle", "block")], ["loose"], []),
        ([("good", "pin")], ["rattle", "good"], []),
        ([("steel hinge", "add")], ["rattle"], ["steel hinge"]),
        ([("rattle", "block"), ("Rattles", "pin"), ("rattle", "block")], ["loose"], []),
    ],
)
def test_a_run_applies_edits_as_the_page_shows_them(edits, kept, added):
    curation = [Edit("kettle", "Lids", *edit) for edit in edits] + [Edit("lamp", "lid", "loose", "block")]
    ranked = mine_domains(*zip(*map(review, REVIEWS), strict=True))["kettle"].rank("lid")
    shown = select(ranked, "lid", "kettle", TOP_ONE, curation)
    assert ([row.phrase for row in shown.kept], shown.added) == (kept, added)
    assert {text for text, _ in look_up(build(curation=curation, cutoff=TOP_ONE), "the lids")} == {*kept, *added}


def test_a_block_reaches_general_knowledge():
    knowledge = build(general=GENERAL, curation=[Edit("kettle", "lid", "jar", "block")])
    assert ("jar", "general") not in look_up(knowledge, "the lids")


@pytest.mark.parametrize(("word", "phrase", "action"), [("red lid", "x", "add"), ("lid", " ", "add"), ("lid", "x", "")])
def test_a_senseless_edit_is_refused(word, phrase, action):
    with pytest.raises(InputError):
        Edit("kettle", word, phrase, action)


def test_phrases_are_bounded_and_general_ones_keep_a_place():
    curation = [Edit("kettle", "lid", f"part{number}", "add") for number in range(99)]
    found = look_up(build(general=GENERAL, curation=curation), "the lids")
    assert len(found) == MAX_PHRASES
    assert ("jar", "general") in found


@pytest.mark.parametrize(
    ("text", "verbal", "distances"),
    [
        ("lid", False, (0,)),
        ("a red lid", False, (1, 1, 0)),
        ("turn off", False, (0, 1)),
        ("cover a pot", True, (0, 2, 1)),
        ("hot cup of green tea", False, (1, 0, 1, 3, 2)),
    ],
)
def test_each_word_has_its_distance_to_the_head(text, verbal, distances):
    assert head_distances(text, verbal) == distances


def test_affect_has_one_width_for_every_word():
    knowledge = build(affect=AFFECT)
    assert [knowledge.affect(word).tolist() for word in ("Rattles", "zeppelin")] == [[-0.5, 0.25], [0, 0]]
    assert Knowledge().affect("rattle").shape == (0,)


def test_an_ablation_removes_a_source_and_changes_the_version():
    knowledge = build(general=GENERAL, affect=AFFECT)
    less = knowledge.without("domain", "affect")
    assert (knowledge.sources, less.sources) == (("domain", "general", "affect"), ("general",))
    assert {source for _, source in look_up(less, "the lids of a green Kestrel")} == {"general"}
    assert less.version != knowledge.version


def test_the_version_ignores_the_order_of_documents():
    assert build_knowledge(*zip(*map(review, REVIEWS[::-1]), strict=True)).version == build().version


def test_saved_knowledge_gives_the_same_answers(tmp_path):
    knowledge = build(general=GENERAL, affect=AFFECT, curation=[Edit("kettle", "lid", "café", "add")])
    knowledge.save(tmp_path)
    loaded = Knowledge.load(tmp_path)
    assert (loaded.version, loaded.sources) == (knowledge.version, knowledge.sources)
    assert look_up(loaded, "the lids of a green Kestrel") == look_up(knowledge, "the lids of a green Kestrel")


@pytest.mark.parametrize("content", [None, '{"format": "run kn', "[]"])
def test_a_damaged_file_is_named(tmp_path, content):
    if content:
        (tmp_path / FILE_NAME).write_text(content)
    with pytest.raises(InputError, match=FILE_NAME):
        Knowledge.load(tmp_path)


def test_the_web_process_can_import_knowledge_and_rules_without_a_parser():
    modules = (
        "core.knowledge.readers, core.proposals.candidates, core.models.rules.resolver, core.evaluation.significance"
    )
    check = f"import sys, {modules}; assert not {{'torch', 'spacy', 'transformers'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
