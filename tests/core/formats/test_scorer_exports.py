"""Exports against the rules of the CorefUD scorer, which reads with udapi, and of the CoNLL-2012 scorer."""

from dataclasses import replace

import pytest
import udapi

from core.documents import Chain, Document, Span
from core.errors import InputError
from core.evaluation.metrics.chain_scoring import score_documents
from core.formats.corpora.key_tokens import match_keys
from core.formats.native import from_record, to_record
from core.formats.reading import read_documents
from core.formats.writing import Export, write_documents
from core.text.parsing import parse_document


def opened(path):
    document = udapi.Document()
    document.from_conllu_string(path.read_text(encoding="utf-8"))
    return document


def heads(path):
    return {" ".join(word.form for word in m.words): m.head.form for m in opened(path).coref_mentions}


def alignment(path):
    """All that the CorefUD scorer compares before it scores."""
    return [
        (tree.newdoc, tree.sent_id, [node.form for node in tree.descendants_and_empty]) for tree in opened(path).trees
    ]


def labelled(text, *chains):
    spans = [[Span(text.index(words), text.index(words) + len(words)) for words in chain] for chain in chains]
    return Document("d", text, chains=tuple(Chain(tuple(chain)) for chain in spans))


CORPUS = """\
# newdoc id = shop
# global.Entity = eid-etype-head-other
# meta::title = A note
# sent_id = shop-a
# text = The old lamp's cord hums
1\tThe\tthe\tDET\tDT\t_\t3\tdet\t_\tEntity=(e1-object-6(e2-object-2
2\told\told\tADJ\tJJ\tDegree=Pos\t3\tamod\t_\t_
3-4\tlamp's\t_\t_\t_\t_\t_\t_\t_\t_
3\tlamp\tlamp\tNOUN\tNN\t_\t5\tnmod:poss\t_\tEntity=e2)|MSeg=lamp
4\t's\t's\tPART\tPOS\t_\t3\tcase\t_\t_
4.1\town\town\tADJ\tJJ\t_\t_\t_\t5:amod\t_
5\tcord\tcord\tNOUN\tNN\t_\t6\tnsubj\t_\t{}Entity=e1)
6\thums\thum\tVERB\tVBZ\t_\t0\troot\t_\t_

"""


def test_a_corpus_keeps_its_ids_trees_columns_and_heads_and_names_what_is_not_read(read, report, tmp_path):
    (document,) = read("a.conllu", CORPUS.format("Bridge=e2<e1,e3<e1|"))
    assert write_documents([from_record(to_record(document))], tmp_path / "out.conllu") == []
    assert (tmp_path / "out.conllu").read_text() == CORPUS.format("")
    assert report.warnings == ["Bridging links, not read: 2 (a.conllu, line 1)"]
    assert "Entity" not in str(document.extra)


def test_a_new_mention_takes_its_head_from_the_corpus_tree(read, tmp_path):
    (document,) = read("a.conllu", CORPUS.format(""))
    write_documents([replace(document, chains=(Chain((Span(0, 12),)), Chain((Span(4, 19),))))], tmp_path / "b.conllu")
    assert heads(tmp_path / "b.conllu") == {"The old lamp": "lamp", "old lamp 's own cord": "cord"}


def test_other_heads_come_from_the_parse_or_are_reported(tmp_path):
    document = labelled("I got the red lamp with a cord. It hums.", ["the red lamp with a cord", "It"])
    assert write_documents([Export(document, parse_document(document))], tmp_path / "a.conllu") == []
    assert heads(tmp_path / "a.conllu") == {"the red lamp with a cord": "lamp", "It": "It"}
    assert write_documents(read_documents(tmp_path / "a.conllu"), tmp_path / "b.conllu") == []
    assert (tmp_path / "a.conllu").read_text() == (tmp_path / "b.conllu").read_text()
    assert "first words stand in" in write_documents([document], tmp_path / "a.conllu")[0]


def test_gum_comes_back_with_its_trees_and_the_heads_that_udapi_finds(data, tmp_path):
    from udapi.block.corefud.movehead import MoveHead

    path = next((data / "gum" / "native").iterdir())
    write_documents(read_documents(path), tmp_path / "out.conllu")
    before, after = opened(path), opened(tmp_path / "out.conllu")
    columns = [[(n.address(), n.form, n.lemma, n.deprel, n.parent.ord) for n in d.nodes] for d in (before, after)]
    assert columns[0] == columns[1]
    written = [mention.head for mention in after.coref_mentions]
    MoveHead().process_document(after)
    assert written == [mention.head for mention in after.coref_mentions]


TEXT = "See Dr. Lee and #NewLampDay. Its cord hums.\nShe left."
KEY = labelled(TEXT, ["Dr. Lee", "She"], ["Lamp", "It"])
RESPONSE = labelled(TEXT, ["Lee", "She"], ["New", "Its"], ["cord hums.\nShe"], ["Da"])


@pytest.mark.parametrize("extension", ["conllu", "conll", "jsonlines"])
def test_a_response_is_written_in_the_tokens_of_its_key(tmp_path, extension):
    key, response = tmp_path / f"key.{extension}", tmp_path / f"response.{extension}"
    write_documents([KEY], key)
    ((from_file, moved),) = match_keys(read_documents(key), [replace(RESPONSE, id="other")])
    for export in (Export(RESPONSE, key=KEY), Export(moved, key=from_file)):
        assert "inside a token of the key" in " ".join(write_documents([export], response))
        (gold,), (system,) = read_documents(key), read_documents(response)
        assert replace(system, chains=gold.chains) == gold
        assert ["".join(m.of(system.text).split()) for m in system.chains[1].mentions] == ["#New", "Its"]
        assert extension != "conllu" or alignment(key) == alignment(response)


def test_a_key_with_other_documents_is_refused():
    with pytest.raises(InputError, match="Not in the key: e"):
        match_keys([KEY], [Document("e", "Other.")])


def test_conll2012_keeps_its_header_and_columns_with_coreference_last(read, tmp_path):
    content = "#begin document (shop);\nshop\t0\t0\tLamps\tNNS\t(NP*)\tlamp\t-\t-\tAnn\t*\t(0)\n\n#end document\n"
    assert write_documents(read("a.conll", content), tmp_path / "out.conll") == []
    assert (tmp_path / "out.conll").read_text() == content


def test_head_matching_pairs_mentions_one_to_one_by_their_overlap():
    text = "I got the old lamp of brass and a fan. It hums. They fell."
    key = labelled(text, ["the old lamp of brass", "It"], ["the old lamp of brass and a fan", "They"])
    response = labelled(text, ["old lamp", "It"], ["lamp of brass and a fan", "They"])
    assert score_documents([key], [response]).chains.muc.f1 == 0
    assert score_documents([key], [response], by_head=parse_document).chains.conll == 1
    wrong = labelled(text, ["the old", "It"], ["a fan", "They"])
    assert score_documents([key], [wrong], by_head=parse_document).chains.mentions.recall == 0.5


def test_the_same_words_with_another_head_do_not_match(read):
    key, response = (
        read("a.conllu", CORPUS.format("")),
        read("b.conllu", CORPUS.format("").replace("object-2", "object-3")),
    )
    assert score_documents(key, response, by_head=parse_document).chains.mentions.recall == 0.5
