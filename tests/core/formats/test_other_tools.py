"""Chains from annotation tools and other resolvers, as they save them."""

import json
import zipfile

import pytest

from core.errors import InputError
from core.formats.reading import ReadOptions, read_documents

TEXT = "🔋🔋 Mara got a lamp.\nIt hums, so she sold it."
SPANS = [(3, 7), (12, 18), (20, 22), (32, 35), (41, 43)]
LINKS = [(3, 0), (2, 1), (4, 2)]
CHAINS = [["Mara", "she"], ["a lamp", "It", "it"]]


def words(text, chains):
    return [[mention.of(text) for mention in chain.mentions] for chain in chains]


def chains(document):
    return words(document.text, document.chains)


def label_studio(links=LINKS, shift=0, label="coref", **annotation):
    result = [
        {
            "id": f"s{n}",
            "type": "labels",
            "to_name": "body",
            "value": {"start": a + shift, "end": b + shift, "text": TEXT[a:b], "labels": ["Mention"]},
        }
        for n, (a, b) in enumerate(SPANS)
    ]
    result += [{"type": "relation", "from_id": f"s{a}", "to_id": f"s{b}", "labels": [label]} for a, b in links]
    return {"id": 4, "data": {"body": TEXT, "title": "A lamp"}, "annotations": [{"result": result, **annotation}]}


def doccano(links=LINKS, shift=0, label="coref"):
    return {
        "id": 4,
        "text": TEXT,
        "entities": [
            {"id": n, "start_offset": a + shift, "end_offset": b + shift, "label": "NP"}
            for n, (a, b) in enumerate(SPANS)
        ],
        "relations": [{"from_id": a, "to_id": b, "type": label} for a, b in links],
    }


def prodigy(links=LINKS, shift=0, label="COREF", **more):
    spans = [{"start": a + shift, "end": b + shift, "label": "NP"} for a, b in SPANS]
    relations = [
        {"head": a, "child": b, "head_span": spans[a], "child_span": spans[b], "label": label} for a, b in links
    ]
    return {"text": TEXT, "_input_hash": 1, "spans": spans[1:2], "relations": relations, "answer": "accept", **more}


def brat(links=LINKS, text=TEXT):
    places = [(a + len(text) - len(TEXT) * (a > 19) - len(text) * (a <= 19), b - a) for a, b in SPANS]
    rows = [f"T{n}\tMention {a} {a + width}\t{text[a : a + width]}" for n, (a, width) in enumerate(places)]
    return "\n".join([*rows, *(f"R{a}\tCoreference Arg1:T{a} Arg2:T{b}\t" for a, b in links)])


@pytest.mark.parametrize("tool", [label_studio, doccano, prodigy])
@pytest.mark.parametrize("shift", [0, 2], ids=["code points", "UTF-16 units"])
def test_spans_with_relations_are_chains(read, report, tool, shift):
    (document,) = read("export.json", [tool(shift=shift)], decode_markup=True)
    assert (document.text, chains(document), report.warnings) == (TEXT, CHAINS, [])


@pytest.mark.parametrize("tool", [label_studio, doccano, prodigy])
def test_another_relation_is_reported_until_it_is_named(read, report, tool):
    assert all(len(chain.mentions) == 1 for chain in read("a.json", [tool(label="points_at")])[0].chains or ())
    assert "Relations called 'points_at', not read" in report.warnings[0]
    assert chains(read("a.json", [tool(label="points_at")], relations=["Points_At"])[0]) == CHAINS


@pytest.mark.parametrize("saved", [TEXT, TEXT.replace("\n", "\r\n")], ids=["LF", "CRLF"])
@pytest.mark.parametrize("labelled", [TEXT, TEXT.replace("\n", "\r\n")], ids=["LF", "CRLF"])
def test_brat_fits_whichever_line_ends_were_counted(save, report, saved, labelled):
    files = [save("up/1/n.txt", saved + "\n"), save("up/2/n.ann", brat(text=labelled).encode("utf-8-sig"))]
    (document,) = read_documents(files, report=report)
    assert (document.id, document.text, chains(document), report.warnings) == ("n", TEXT, CHAINS, [])


def test_brat_reads_equivalences_and_names_what_it_does_not_read(save, report):
    save("c/n.txt", TEXT), save("c/annotation.conf", "[entities]"), save("c/new.txt", "Fine."), save("c/new.ann", "")
    path = save(
        "c/n.ann", brat([]) + "\n*\tCoref T1 T2 T4\n*\tCoref T0 T3\nA1\tGeneric T1\nR1\tBridging Arg1:T0 Arg2:T1"
    )
    labelled, unopened = read_documents(path.parent, report=report)
    assert (chains(labelled), unopened.chains, chains(next(read_documents(path)))) == (CHAINS, None, CHAINS)
    assert [warning.partition(",")[0] for warning in report.warnings] == ["Attributes", "Relations called 'Bridging'"]


def test_brat_refuses_half_a_document_and_a_changed_text(save):
    path = save("n.ann", brat())
    with pytest.raises(InputError, match=r"Give n\.txt and n\.ann together"):
        list(read_documents(path))
    save("n.txt", f"Review: {TEXT}")
    with pytest.raises(InputError, match="is 'Mara', but the text there is"):
        list(read_documents(path))


def test_spans_that_no_longer_fit_an_unquoted_text_are_reported(read, report):
    read("a.jsonl", [doccano() | {"text": f"<b>{TEXT}</b>"}])
    assert "inside a word" in " ".join(report.warnings)


def two_annotators(tool):
    if tool == "label-studio":
        task = label_studio(completed_by={"id": 1, "email": "ann"})
        task["annotations"] += label_studio(LINKS[:2], completed_by={"email": "bo"})["annotations"]
        task["annotations"] += label_studio([], completed_by=3, was_cancelled=True)["annotations"]
        return {"all.json": json.dumps([task])}
    if tool == "prodigy":
        tasks = [
            prodigy(_annotator_id="ann"),
            prodigy(LINKS[:2], _annotator_id="bo"),
            prodigy(answer="ignore", _annotator_id="cy"),
        ]
        return {"all.jsonl": "\n".join(map(json.dumps, tasks))}
    if tool == "doccano":
        return {"ann.jsonl": json.dumps(doccano()), "bo.jsonl": json.dumps(doccano(LINKS[:2]))}
    return {"ann/n.txt": TEXT, "ann/n.ann": brat(), "bo/n.txt": TEXT, "bo/n.ann": brat(LINKS[:2])}


@pytest.mark.parametrize("tool", ["label-studio", "prodigy", "doccano", "brat"])
def test_annotators_are_kept_apart(tmp_path, tool):
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name, content in two_annotators(tool).items():
            archive.writestr(name, content)
    (document,) = read_documents(tmp_path / "export.zip")
    theirs = {one.annotator: [c for c in words(TEXT, one.chains) if len(c) > 1] for one in document.chain_judgements}
    assert (document.chains, theirs) == (None, {"ann": CHAINS, "bo": [["Mara", "she"], ["a lamp", "It"]]})


def test_numbered_labels_are_entities_and_other_spans_are_reported(read, report):
    numbered = [[*span, f"Cluster {number}"] for span, number in zip(SPANS, (1, 2, 2, 1, 2), strict=True)]
    tasks = [{"id": n, "text": f"Unread {n}", "label": []} for n in range(9)]
    documents = read("a.jsonl", [*tasks, {"id": 9, "text": TEXT, "label": numbered}])
    assert (documents[0].chains, chains(documents[-1])) == (None, CHAINS)
    assert read("b.jsonl", [{"id": 1, "text": TEXT, "label": [[3, 7, "PERSON"]]}])[0].chains is None
    assert "Spans not read" in report.warnings[0]


def test_labels_in_a_field_are_reported_and_keep_their_text(read, report):
    content = 'text,spans\nA &amp; B,"[{""start"": 8, ""end"": 9}]"\n'
    assert read("a.csv", content, decode_markup=True)[0].text == "A &amp; B"
    assert "labels in 'spans'" in report.warnings[0]


WORDS = ["Mara", "got", "a", "lamp", ".", "It", "hums", ",", "so", "she", "sold", "it", "."]
HALF_OPEN = [[[0, 1], [9, 10]], [[2, 4], [5, 6], [11, 12]]]


@pytest.mark.parametrize(
    "record",
    [
        {
            "id": "p",
            "sentences": [WORDS[:5], [" "], WORDS[5:]],
            "mention_clusters": [[[0, 0, 1], [2, 4, 5]], [[0, 2, 4], [2, 0, 1], [2, 6, 7]]],
        },
        {"text": TEXT, "clusters": [[SPANS[0], SPANS[3], None], [SPANS[1], SPANS[2], SPANS[4]]]},
        {"tokens": WORDS, "clusters": [[[a, b - 1] for a, b in cluster] for cluster in HALF_OPEN]},
        {"tokens": WORDS, "clusters": HALF_OPEN, "clusters_strings": CHAINS},
        {"document_id": "w", "cased_words": WORDS, "sent_id": [0] * 5 + [1] * 8, "span_clusters": HALF_OPEN},
    ],
    ids=["preco", "fastcoref", "fastcoref tokens", "fastcoref half-open tokens", "wl-coref"],
)
def test_each_resolver_counts_in_its_own_way(read, report, record):
    (document,) = read("out.json", json.dumps([record], indent=1))
    assert (chains(document), report.warnings) == (CHAINS, [])


def test_stanza_nests_mentions_in_conllu_and_in_json(read):
    marks = {"Her": "unit-id0,start-repr-id1", "own": "middle-repr-id1", "lamp": "end-repr-id1", "itself": "unit-id1"}
    rows = [
        f"{n}\t{word}\t_\t_\t_\t_\t{n - 1}\t_\t_\tner=O|coref_chains={mark}"
        for n, (word, mark) in enumerate(marks.items(), 1)
    ]
    printed = [
        {
            "id": n,
            "text": word,
            "coref_chains": [
                {"index": int(m[-1]), "is_start": m[0] in "us", "is_end": m[0] in "ue"} for m in mark.split(",")
            ],
        }
        for n, (word, mark) in enumerate(marks.items(), 1)
    ]
    for name, content in (("a.conllu", "\n".join(rows)), ("a.json", json.dumps([printed], indent=2))):
        assert chains(read(name, content)[0]) == [["Her"], ["Her own lamp", "itself"]]


WEBANNO = (
    "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Span|label\n#T_SP=webanno.custom.Gap|kind\n"
    "#T_RL=webanno.custom.Relation|label|BT_webanno.custom.Span\n\n\n#Text=Lamp, it lid\n"
    "1-1.1\t0-0\t\t_\tzero\t_\t_\t\n1-1\t0-4\tLamp\t*\t_\t{}|part-of\t1-3|1-4\t\n1-2\t4-5\t,\t_\t_\t_\t_\t\n"
    "1-2.1\t6-6\t\t_\tzero\t_\t_\t\n1-3\t6-8\tit\t*\t_\t_\t_\t\n1-4\t9-12\tlid\t*\t_\t_\t_\t\n"
)


def test_webanno_takes_plain_layers_and_annotations_of_no_width(read, report):
    (document,) = read("a.tsv", WEBANNO.format("anaphoric"))
    assert (document.text, chains(document)) == ("Lamp, it lid", [["Lamp", "it"], ["lid"]])
    assert all(part in " ".join(report.warnings) for part in ("'part-of'", "layer Gap", "no word in the text"))


def test_a_webanno_project_keeps_annotators_apart_and_the_curators_chains(save):
    save("p/annotation/r1.txt/ann.tsv", WEBANNO.format("coref"))
    save("p/annotation/r1.txt/bo.tsv", WEBANNO.format("coref").replace("1-3|1-4", "1-4|1-3"))
    path = save("p/curation/r1.txt/CURATION_USER.tsv", WEBANNO.format("coref"))
    (document,) = read_documents(path.parents[2], ReadOptions())
    assert (document.id, [one.annotator for one in document.chain_judgements]) == ("r1", ["ann", "bo"])
    assert document.chains == document.chain_judgements[0].chains != document.chain_judgements[1].chains
