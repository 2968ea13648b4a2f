"""Markup, nested JSON, stray quotes, stray cells and cut tweets."""

import io
import json
import zipfile

import openpyxl
import pytest

from core.corpora.splits import assign_split
from core.errors import InputError
from core.formats.io import limits
from core.formats.io.rows import read_table
from core.formats.native import from_record, to_record
from core.formats.previews import guarded_preview
from core.formats.reading import ReadOptions, preview, read_documents
from core.formats.tables.ratings import RatingColumns, read_ratings
from core.formats.typed_digests import typed_digest

TYPED, DECODED = "Tea &amp; toast<br />It isn&#39;t <b>hot</b> <3", "Tea & toast\nIt isn't <b>hot</b> <3"


def test_decoding_markup_changes_neither_ids_nor_splits(read, report):
    content = "text\n" + "".join(f"{number} {TYPED}\n" for number in range(40))
    typed, decoded = read("a.csv", content), read("a.csv", content, decode_markup=True)
    assert (typed[0].text, decoded[0].text) == (f"0 {TYPED}", f"0 {DECODED}")
    converted = [from_record(to_record(document)) for document in decoded]
    for tell in (lambda document: document.id, assign_split, typed_digest):
        assert list(map(tell, typed)) == list(map(tell, converted))
    assert "were decoded" in report.warnings[0]


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"text": TYPED, "asin": "B1"}, DECODED),
        ({"id": 1, "text": TYPED, "parent": None}, DECODED),
        ({"id_str": "1", "text": "&lt;br&gt; &amp;amp; &#39;"}, "<br> &amp; '"),
        ({"text": TYPED}, TYPED),
        ({"id": 1, "text": TYPED, "stars": 2}, TYPED),
        ({"text": TYPED, "mention": "Tea", "anaphor": "It", "label": 1}, TYPED),
    ],
)
def test_markup_is_decoded_in_rows_and_posts_but_not_in_native_or_labelled_records(read, record, text):
    (document,) = read("a.jsonl", [record], decode_markup=True)
    assert document.text == text
    assert typed_digest(document) == typed_digest(read("a.jsonl", [record])[0])


@pytest.mark.parametrize("filler", [0, 300])
def test_stray_quotes_in_a_tsv_lose_no_row(read, filler):
    rows = [("Plain", "Plain.")] * filler + [
        ("A", '"Steel is a joke.'),
        ("B", "Fine."),
        ("C", 'It is 11"'),
        ('"Wide', 'at 12"'),
    ]
    content = "id\ttitle\ttext\tday\n" + "".join(f"{n}\t{title}\t{text}\t1\n" for n, (title, text) in enumerate(rows))
    assert [document.text for document in read("a.tsv", content)] == [text for _, text in rows]


def test_a_quoted_cell_of_a_tsv_may_still_hold_lines(read):
    assert [d.text for d in read("a.tsv", 'id\ttext\n1\t"One\nTwo"\n2\t"A\ttab\nhere"\n')] == [
        "One\nTwo",
        "A\ttab\nhere",
    ]


ROWS = [{"review_id": "r1", "body": "Good"}, {"review_id": "r2", "body": "Bad"}]


@pytest.mark.parametrize(
    "value",
    [
        {"data": {"product": {"reviews": ROWS}}},
        {"sizes": [{"n": n} for n in range(5)], "items": ROWS},
        {"hits": {"hits": [{"_source": {"review": row}} for row in ROWS]}},
        [{"product": "lamp", "reviews": ROWS[:1]}, {"product": "fan", "reviews": ROWS[1:]}],
        [{"id": "r1", "text": "Good"}, {"id": "r0", "text": None}, {"id": "r2", "text": "Bad"}],
        {"r1": {"text": "Good"}, "r2": {"text": "Bad"}},
        [{"review_id": "r1", "text": "Good"}, {"review_id": "r0", "text": None}, {"review_id": "r2", "text": "Bad"}],
    ],
)
def test_rows_are_found_inside_nested_json(read, value):
    assert [(d.id, d.text) for d in read("a.json", json.dumps(value))] == [("r1", "Good"), ("r2", "Bad")]


def test_json_source_is_never_a_text(read):
    with pytest.raises(InputError, match=r"Lists or objects, and no text, are in: users"):
        read("a.json", [{"users": [{"name": "Mara Lind", "place": "by the sea"}], "page": 1}])
    with pytest.raises(InputError, match=r"line 3: The field 'body' is \['Bad'\]"):
        read("a.json", [{"body": "Good"}, {"body": "Fine"}, {"body": ["Bad"]}])


def test_json_rows_keep_their_fields_and_any_native_labels(read):
    rows = [{"id": n, "text": f"Lamp {n}", "Stars": {"given": n}} for n in range(7)]
    documents = read("a.jsonl", [*rows, {"id": 7, "text": "It", "chains": [[[0, 2]]]}])
    assert (documents[1].extra, len(documents[7].chains)) == ({"Stars": {"given": 1}}, 1)


def test_each_file_can_have_its_own_columns(save):
    paths = [save("a.csv", "x,y\nGood,1\n"), save("b.csv", "x,y\n2,Bad\n")]
    options = ReadOptions(columns={"text": "x"}, file_columns={str(paths[1]): {"text": "y"}})
    assert [document.text for document in read_documents(paths, options)] == ["Good", "Bad"]


LONG = "The kettle & its lid " + "rattle on and on " * 20 + "until it stops."


def test_a_long_tweet_is_read_whole_from_its_note_or_reported(save, report):
    cut = f"@ann {LONG[:270].replace('&', '&amp;')}… https://t.co/a"
    tweets = [
        {"tweet": {"id_str": "50", "full_text": cut}},
        {"tweet": {"id_str": "90", "full_text": "Cut…", "truncated": True}},
    ]
    notes = [
        {"noteTweet": {"noteTweetId": number, "core": {"text": LONG + end}}} for number, end in (("9", "!"), ("49", ""))
    ]
    path = save("x/data/tweets.js", f"window.YTD.tweets.part0 = {json.dumps(tweets)}")
    save("x/data/note-tweet.js", f"window.YTD.note_tweet.part0 = {json.dumps(notes)}")
    assert [d.text for d in read_documents(path.parents[1], report=report)] == [f"@ann {LONG}", "Cut…"]
    assert [warning.partition(" (")[0] for warning in report.warnings] == ["Tweets that are cut short in the file: 1"]


def xlsx(cells):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for place, value in cells.items():
        book.active[place] = value
    book.save(stream)
    return stream.getvalue()


def ods(rows):
    spaces = " ".join(
        f'xmlns:{name[0] + name[1]}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("META-INF/manifest.xml", "<m/>")
        archive.writestr("content.xml", f'<of:body {spaces}><ta:table ta:name="S">{rows}</ta:table></of:body>')
    return stream.getvalue()


def ods_row(*cells, skipped=0):
    filled = "".join(f"<ta:table-cell><te:p>{cell}</te:p></ta:table-cell>" for cell in cells)
    return f'<ta:table-row><ta:table-cell ta:number-columns-repeated="{skipped}"/>{filled}</ta:table-row>'


STRAY = {
    "xlsx": xlsx({"B2": "id", "C2": "text", "B5": 7, "C5": "A  lamp", "XFD1048576": "x"}),
    "ods": ods(
        ods_row() + ods_row("id", "text") + ods_row() * 2 + ods_row(7, 'A<te:s te:c="2"/><te:span>lamp</te:span>')
        + '<ta:table-row ta:number-rows-repeated="1048570"/>' + ods_row("x", skipped=16000)
    ),
}  # fmt: skip


@pytest.mark.parametrize("kind", STRAY)
def test_a_stray_far_cell_costs_nothing(save, kind):
    path = save(f"a.{kind}", STRAY[kind])
    shown = guarded_preview([path], ReadOptions())
    assert [(document.id, document.text) for document in shown.documents] == [("7", "A  lamp")]
    assert shown.report.warnings == [f"Stray cells outside the table, passed over: 1 (a.{kind}, line 1048576)"]
    assert [row.line for row in read_table(path).rows] == [5]


def test_a_preview_past_its_limits_is_refused(save, monkeypatch):
    path = save("a.jsonl", '{"text": "A", "n": [' + "[]," * 3_000_000 + "[]]}")
    monkeypatch.setattr(limits, "PREVIEW_MEMORY_BYTES", 128 * 2**20)
    assert guarded_preview([save("b.csv", "text\nFine")], ReadOptions()).documents
    with pytest.raises(InputError, match="more than 128 MB of memory"):
        guarded_preview([path], ReadOptions())
    monkeypatch.setattr(limits, "PREVIEW_SECONDS", 0.01)
    with pytest.raises(InputError, match="takes over"):
        guarded_preview([path], ReadOptions())


def test_a_table_too_wide_to_show_is_refused(save):
    assert "columns, and the limit" in preview(save("a.csv", "text," + "a," * 30_000)).error


LABELS = list(zip("yynnyn", "ynnnyn", strict=True))


@pytest.mark.parametrize(
    ("header", "row", "chosen"),
    [
        ("id,pair_id,annotator,label", "{row},p{n},{who},{label}", ()),
        ("doc,item,coder,label", "d{document},{within},{who},{label}", ()),
        ("batch,n,who,verdict", "{document},{within},{who},{label}", (["batch", "n"], ["who"], "verdict")),
    ],
)
def test_ratings_tell_items_apart(save, header, row, chosen):
    rows = [
        row.format(row=2 * n + side, n=n, document=n // 2, within=n % 2, who=who, label=both[side])
        for n, both in enumerate(LABELS)
        for side, who in enumerate(("ann", "bo"))
    ]
    ratings = read_ratings(save("a.csv", "\n".join([header, *rows])), RatingColumns(*chosen))
    assert (len(ratings.counted), len({item for item, _, _ in ratings.counted}), ratings.warnings) == (12, 6, [])


def test_ratings_may_have_a_column_for_each_annotator(save):
    rows = [f"{n},{n % 2},Text {n},{first},{second},{first}" for n, (first, second) in enumerate(LABELS)]
    ratings = read_ratings(save("a.csv", "\n".join(["no,item,sentence,Ann,Bo,gold", *rows, "6,0,More,NA,,"])))
    assert [(who, label) for _, who, label in ratings.counted][2:4] == [("Ann", "yes"), ("Bo", "no")]
    assert (len(ratings.counted), "read NA" in ratings.warnings[-1]) == (13, True)
