import zipfile
from dataclasses import replace

import pytest
import udapi

from core.documents import Chain, Document, Pair, Span, Turn
from core.errors import InputError
from core.formats.corpora.token_offsets import document_tokens
from core.formats.writing import write_documents


def chains(document):
    return [[mention.of(document.text) for mention in chain.mentions] for chain in document.chains]


def speakers(document):
    return [(turn.speaker, turn.span.of(document.text)) for turn in document.turns]


ROWS = [("#NewLamp", "(1|(2)"), ("8)", "1)"), ("_", "-"), ("|", "-"), ("its", "(2)"), ("it", "(1)")]
DIALECTS = {
    "OntoNotes": "d   0   {n}   {word}   NN   (NP*)   -   -   -   -   (ORG)   {mark}",
    "tabs, and a tab at the end": "d\t0\t{n}\t{word}\t{mark}\t",
    "a tab before the last column": "d   0   {n}   {word}   NN\t{mark}",
    "coreference before other columns": "d\t0\t{n}\t{word}\tNN\t*\t-\t-\t-\t-\t(URL)\t{mark}\t{n}\t-",
    "three columns, no bar": "{n}\t{word}\t{joined}",
    "two columns": "{word} {mark}",
    "an empty cell for no mention": "{n}\t{word}\t{bare}",
    "named chains": "{n}\t{word}\t{named}",
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_conll_dialects_read_the_same(read, dialect):
    lines = [
        DIALECTS[dialect].format(
            n=n,
            word=word,
            mark=mark,
            joined=mark.replace("|", ""),
            bare=mark.strip("-"),
            named=mark.replace("1", "thing-1").replace("2", "tag-2"),
        )
        for n, (word, mark) in enumerate(ROWS)
    ]
    (document,) = read("x", "\r\n".join(["#begin document (d); part 000", *lines, "", "#end document"]))
    assert (document.id, document.text) == ("d", "#NewLamp 8) _ | its it")
    assert chains(document) == [["#NewLamp 8)", "it"], ["#NewLamp", "its"]]


ONTONOTES = """\
#begin document (bc/show/00/show_0001); part 000
bc/show/00/show_0001 0 0 I     PRP (TOP(S(NP*) -    -  - Ann_Ray * (ARG0*) (4)
bc/show/00/show_0001 0 1 left  VBD (VP*)))     leave 01 1 Ann_Ray * (V*)    -

bc/show/00/show_0001 0 0 You   PRP (TOP(NP*))  -    -  - Bo      * (4)

#end document
#begin document (bc/show/00/show_0001); part 001
bc/show/00/show_0001 1 0 Yes   UH  (TOP(INTJ*)) -   -  - -       (CARDINAL) -

#end document
"""


def test_ontonotes_keeps_parts_speakers_sentences_and_genre(read, tmp_path):
    first, second = read("show.v4_gold_conll", ONTONOTES)
    assert (first.id, second.id) == ("bc/show/00/show_0001_0", "bc/show/00/show_0001_1")
    assert (first.genre, first.conversation) == ("bc", second.conversation)
    assert (chains(first), second.chains) == ([["I", "You"]], ())
    assert speakers(first) == [("Ann_Ray", "I left"), ("Bo", "You")]
    assert first.sentences == (Span(0, 6), Span(7, 10))
    write_documents([first, second], tmp_path / "out.conll")
    written = (tmp_path / "out.conll").read_text().splitlines()
    assert [line for line in written if line.startswith("#")] == [
        line for line in ONTONOTES.splitlines() if line.startswith("#")
    ]
    assert written[1].split("\t") == [*ONTONOTES.splitlines()[1].split()[:-1], "(0)"]
    write_documents([replace(first, extra={})], tmp_path / "out.conll")
    plain = (tmp_path / "out.conll").read_text().splitlines()[1]
    assert plain == "bc/show/00/show_0001\t0\t0\tI\t-\t*\t-\t-\t-\tAnn_Ray\t*\t(0)"


@pytest.mark.parametrize(
    ("mark", "message"), [("(7", "never closed"), ("7)", "never opened"), ("seven", "not coreference")]
)
def test_a_bad_bracket_names_its_line_and_costs_its_document(read, mark, message):
    content = f"#begin document (a);\n0 A (1)\n1 B {mark}\n2 C (1)\n#end document\n"
    content += "#begin document (b);\n0 D -\n#end document\n"
    with pytest.raises(InputError, match=rf"a\.conll, line 3: .*{message}"):
        read("a.conll", content)
    assert [document.id for document in read("a.conll", content, skip_bad_rows=True)] == ["b"]


def conllu(*lines):
    def row(number, form, misc="_"):
        return "\t".join([number, form, *"_______", misc])

    return "\n".join(line if line[:1] in ("#", "") else row(*line.split()) for line in lines) + "\n\n"


def test_corefud_with_multiword_rows_empty_nodes_and_speakers(read, report):
    content = conllu(
        "# newdoc id = one",
        "# global.Entity = eid-etype-head-other",
        "# meta::genre = vlog",
        "# speaker = ann",
        "1-2 Lamp's",
        "1 Lamp Entity=(e2-object-2(e1-object-1)",
        "2 's",
        "3 # Entity=e2)|SpaceAfter=No",
        "3.1 it Entity=(e1-object-1)",
        "4 ! Bridge=e1<e2",
        "",
        "# speaker = bo",
        "1 It Entity=(e1-object-1)|SpacesAfter=\\s\\s",
        "2 hums",
        "",
        "# newdoc id = two",
        "1 Fine",
    )
    first, second = read("x", content)
    assert speakers(first) == [("ann", "Lamp's #!"), ("bo", "It  hums")]
    assert (chains(first), first.chains[0].kind, first.genre) == ([["Lamp's #"], ["Lamp", "It"]], "object", "vlog")
    assert (len(first.tokens), second.id, second.chains) == (6, "two", ())
    assert "Bridging links, not read: 1" in report.warnings[0]
    assert "no word in the text" in report.warnings[1]


def test_conllu_without_entities_is_unlabelled(read):
    (document,) = read("plain.conllu", conllu("1 Fine"))
    assert (document.id, document.chains) == ("plain", None)


THREAD = Document(
    "t 1",
    "The kettle itself 🔋 hums.\r\nIt does, #NewLamp | _",
    turns=(Turn(0, 25, "ann"), Turn(27, 48, "bo")),
    chains=(Chain((Span(0, 10), Span(0, 17), Span(27, 29)), "object"), Chain((Span(20, 29),)), Chain((Span(36, 44),))),
)


def test_udapi_reads_what_is_written(tmp_path):
    write_documents([THREAD, Document("u", "It", chains=(Chain((Span(0, 2),)),))], tmp_path / "out.conllu")
    opened = udapi.Document()
    opened.from_conllu_string((tmp_path / "out.conllu").read_text(encoding="utf-8"))
    found = [sorted(" ".join(w.form for w in mention.words) for mention in e.mentions) for e in opened.coref_entities]
    assert found == [["It", "The kettle", "The kettle itself"], ["hums . It"], ["#NewLamp"], ["It"]]
    assert opened.coref_entities[0].etype == "object"
    assert all(tree.text == tree.compute_text() for tree in opened.trees)


def test_e2e_counts_tokens_through_the_document_with_the_last_included(read):
    record = {"doc_key": "nw/a_0", "sentences": [["The", "fan"], ["It"]], "speakers": [["a", "a"], ["b"]]}
    (document,) = read("x", [record | {"clusters": [[[0, 1], [2, 2]]]}])
    assert (chains(document), speakers(document), document.genre) == (
        [["The fan", "It"]],
        [("a", "The fan"), ("b", "It")],
        "nw",
    )
    assert chains(read("x", [record | {"clusters": [[[0, 1]]], "predicted_clusters": [[[1, 1]]]}])[0]) == [["fan"]]
    with pytest.raises(InputError, match=r"\[2, 3\] is not within the 3 tokens"):
        read("x", [record | {"clusters": [[[2, 3]]]}])


def test_e2e_word_pieces_are_joined_into_words(read):
    record = {
        "sentences": [["[CLS]", "ket", "##tle", ".", "[SEP]"], ["[CLS]", "It", "[SEP]"]],
        "subtoken_map": [0, 0, 0, 1, 1, 1, 2, 2],
        "sentence_map": [0, 0, 0, 0, 0, 1, 1, 1],
        "clusters": [[[1, 2], [6, 6]]],
    }
    (document,) = read("x", [record])
    assert (document.text, chains(document), len(document.sentences)) == ("kettle . It", [["kettle", "It"]], 2)


def test_webanno_offsets_count_utf16_units(read, tmp_path):
    content = (
        "#FORMAT=WebAnno TSV 3.3\n#T_SP=x.Pos|value\n#T_CH=x.Link|referenceType|referenceRelation\n\n\n"
        "#Text=🔋🔋 The lamp died.\n1-1\t0-4\t🔋🔋\t_\t_\t_\t\n1-1.1\t2-4\t🔋\t_\t*[2]\t*->2-1\t\n"
        "1-2\t5-8\tThe\tDT\tnom[1]\tcoref->1-1\t\n1-3\t9-13\tlamp\t_\tnom[1]\tcoref->1-1\t\n"
        "1-4\t14-18\tdied\t_\t_\t_\t\n1-5\t18-19\t.\t_\t_\t_\t\n\n#Text=It\n2-1\t20-22\tIt\t_\tpr[1]\t*->1-2\t\n"
    )
    (document,) = read("lamp.tsv", content)
    assert (document.id, document.text) == ("lamp", "🔋🔋 The lamp died. It")
    assert document.chains == (Chain((Span(3, 11), Span(18, 20))), Chain((Span(1, 2),)))
    write_documents([document, THREAD], tmp_path / "out.zip")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert archive.namelist() == ["000001-lamp.tsv", "000002-t_1.tsv"]
        assert "\t20-22\tIt\t*->1-2\t*[1]\t\n" in archive.read("000001-lamp.tsv").decode()


def test_webanno_bridging_is_not_coreference(read):
    content = (
        "#FORMAT=WebAnno TSV 3.2\n#T_SP=x.Referent|entity\n#T_RL=x.Coref|type|BT_x.Referent\n\n\n#Text=A pot it lid\n"
        "1-1\t0-1\tA\tobject[1]\tana|bridge:def\t1-3[0_1]|1-4[0_1]\t\n1-2\t2-5\tpot\tobject[1]\t_\t_\t\n"
        "1-3\t6-8\tit\tobject\t_\t_\t\n1-4\t9-12\tlid\tpart\t_\t_\t\n"
    )
    (document,) = read("x.tsv", content)
    assert (chains(document), [chain.kind for chain in document.chains]) == (
        [["A pot", "it"], ["lid"]],
        ["object", "part"],
    )


def test_gap_gives_two_pairs_and_a_name_may_follow_its_pronoun(read):
    header = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL\n"
    (document,) = read(
        "x", header + 'validation-7\t"No," she told Mae, said Ida.\tshe\t6\tMae\t15\tFALSE\tIda\t25\tTRUE\t\n'
    )
    assert document.pairs == (Pair(Span(15, 18), Span(6, 9), 0), Pair(Span(25, 28), Span(6, 9), 1))
    assert (document.id, document.split, document.chains) == ("validation-7", "dev", None)


def test_ezcoref_gives_each_workers_answers_and_chains(read):
    workers = {"1": [[[0, 0], [2, 2]], [[1, 1], [2, 2]]], "2": [[[0, 0]], [[1, 1]], [[2, 2]]]}
    (document,) = read("x", [{"passage": "p", "sentences": [["Ann", "Bo", "they"]], "annotators": workers}])
    assert [(j.annotator, j.answer) for j in document.judgements] == [("1", "no"), ("1", "yes"), ("1", "yes")] + [
        ("2", "no")
    ] * 3
    assert document.chain_judgements[0].chains == (Chain((Span(0, 3), Span(7, 11))), Chain((Span(4, 6),)))
    assert not document.is_labelled


def test_the_light_tokens_keep_tags_links_and_emoji_whole():
    text = "@ann I can't, it's $3.50... #NewLamp👩‍👩‍👧 https://example.com/a?b=1."
    assert [token.of(text) for token in document_tokens(Document("d", text))] == [
        *["@ann", "I", "ca", "n't", ",", "it", "'s", "$", "3.50", "...", "#NewLamp", "👩‍👩‍👧"],
        *["https://example.com/a?b=1", "."],
    ]
