import csv
import gzip
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.documents import Judgement, Pair, Span
from core.errors import InputError
from core.formats.io.rows import read_rows, read_table, table_bytes
from core.formats.reading import ReadOptions, preview

ROWS = [
    ["Review ID", "Category", "Stars", "Review Text"],
    ["1", "kettle", "4", "It boils, quietly; the café’s “old” one roared."],
    ["2", "lamp", "1", 'The 12" shade cracked.\nIt went back.'],
    ["3", "fan", "5", "null"],
]
EXPECTED = [(name, domain, text) for name, domain, _, text in ROWS[1:]]


def table(rows=ROWS, **dialect):
    stream = io.StringIO(newline="")
    csv.writer(stream, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return stream.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


SAVED = {
    "clean": table(),
    "semicolons": table(delimiter=";"),
    "tabs": table(delimiter="\t"),
    "bars": table(delimiter="|"),
    "separator hint": "sep=;\n" + table(delimiter=";"),
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "CRLF": table(lineterminator="\r\n"),
    "CR CR LF": table(lineterminator="\r\r\n"),
    "CR": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "byte-order mark": table().encode("utf-8-sig"),
    "UTF-16": table(delimiter="\t").encode("utf-16"),
    "UTF-16 without a mark": table().encode("utf-16-le"),
    "Windows": table().encode("cp1252"),
    "Mac": table().encode("mac-roman"),
    "upper case": table([[name.upper() for name in ROWS[0]], *ROWS[1:]]),
    "title": table([["Reviews"], ["Exported on Monday, by hand"], [], *ROWS]),
    "empty rows": table([[], ROWS[0], ["", "", "", ""], *ROWS[1:], [], [" "]]),
    "joined end to end": table(ROWS[:2]) + table([ROWS[0], *ROWS[2:]]),
    "gzip": gzip.compress(table().encode()),
    "workbook": workbook(ROWS),
    "workbook with a cover": workbook([["About this export"]], [[], ["Reviews"], *([None, *row] for row in ROWS)]),
    "gzipped workbook": gzip.compress(workbook(ROWS)),
}


@pytest.mark.parametrize("name", ["reviews.csv", "export.txt"])
@pytest.mark.parametrize("form", SAVED)
def test_however_a_table_is_saved_it_reads_the_same(read, form, name):
    documents = read(name, SAVED[form])
    assert [(document.id, document.domain, document.text) for document in documents] == EXPECTED
    assert documents[0].extra == {"stars": "4"}


def test_another_script_in_a_legacy_encoding_is_recognised(read, report):
    text = "Чайник очень хороший, но его крышка всё время дребезжит и мешает спать по утрам."
    assert read("r.csv", table([["id", "text"], [1, text]]).encode("cp1251"))[0].text == text
    assert "cp1251" in report.warnings[0]


def test_an_accent_far_into_the_file_still_tells_the_encoding(read):
    assert read("r.csv", ("text\n" + "A lamp. " * 100_000 + "\nA café.\n").encode("cp1252"))[1].text == "A café."


@pytest.mark.parametrize("text", ["The café is nice.", "Paid £20 – naïve", "It’s fine", "touché"])
def test_windows_1252_is_told_from_one_letter(read, text):
    assert read("r.csv", f"id,text\n1,{text}\n".encode("cp1252"))[0].text == text


def test_the_encoding_can_be_named(read):
    assert read("r.csv", "text\nŁódź\n".encode("cp1250"), encoding="cp1250")[0].text == "Łódź"
    with pytest.raises(InputError, match="no encoding called 'klingon'"):
        read("r.csv", "text\nA\n", encoding="klingon")


def test_damaged_bytes_in_utf8_are_a_bad_row(read):
    with pytest.raises(InputError, match=r"r\.csv, line 3: Some bytes"):
        read("r.csv", "text\nA café, a naïve 🔋\n".encode() + b"bad \xff\n", encoding="utf-8")


def test_a_cell_can_hold_a_million_characters(read):
    text = "It hums, then stops.\n" * 50_000
    assert [d.text for d in read("r.csv", table([["id", "text"], [1, text], [2, "Fine."]]))] == [text, "Fine."]


def test_ids_are_text(read):
    ids = ["1500000000000000001", "1500000000000000003", "007", "7", "1e5"]
    content = table([["id", "text"], *([name, f"Post {name}"] for name in ids)]).encode("utf-8-sig")
    assert [document.id for document in read("r.csv", content)] == ids


@pytest.mark.parametrize("content", ["id,text\n1.5E+18,A post\n", workbook([["id", "text"], [1.5e18, "A post"]])])
def test_an_id_that_a_spreadsheet_rounded_is_refused(read, content):
    with pytest.raises(InputError, match=r"line 2: .* was rounded"):
        read("r.csv", content)


@pytest.mark.parametrize("word", ["null", "NA", "None", "nan", "TRUE"])
def test_words_are_not_missing_values(read, word):
    (document,) = read("r.csv", f"id,domain,text\n{word},{word},{word}\n")
    assert (document.id, document.domain, document.text) == (word, word, word)


def test_spaces_markup_and_stray_carriage_returns_stay_as_typed(read):
    texts = ["the  red fan", "Paid $20 :smile: *wow* <b>", "One\rtwo", " padded "]
    content = "id,text\n" + "".join(f"{number},{text}\n" for number, text in enumerate(texts))
    assert [document.text for document in read("r.csv", content)] == texts


def test_one_column_needs_no_quotes(read):
    assert [d.text for d in read("r.csv", 'Review\nGood, cheap, loud.\n"Fine" lamp\n')] == [
        "Good, cheap, loud.",
        '"Fine" lamp',
    ]


def test_a_tab_separated_text_may_start_with_a_quotation_mark(read):
    texts = ["Plain."] * 300 + ['"Quiet" it is not.', '"Never closed', "Last."]
    content = "id\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert [document.text for document in read("r.tsv", content)] == texts


def test_an_unclosed_quote_costs_one_row(read, report):
    documents = read("r.csv", 'id,text\n1,Good\n2,"Oh\n3,Fine\n4,Too,many\n', skip_bad_rows=True)
    assert [document.id for document in documents] == ["1", "3"]
    assert [(row.file, row.line) for row in report.bad_rows] == [("r.csv", 3), ("r.csv", 5)]


def test_the_text_column_is_found_by_content_when_its_name_says_nothing(read, report):
    content = table([["Item", "Reviews", "Opinion"], ["Lamp", 12, "It gives a warm and steady light."]])
    assert read("r.csv", content)[0].text == "It gives a warm and steady light."
    assert "column 'Opinion'" in report.warnings[0]


def test_a_products_id_is_not_taken_for_the_reviews(read):
    documents = read("r.csv", "id,reviews.text\nB01,Good\nB01,Bad\nB01,Fair\n")
    assert (len({document.id for document in documents}), documents[0].extra) == (3, {"id_column": "B01"})


def test_a_table_without_a_header_is_refused(read):
    with pytest.raises(InputError, match="no header"):
        read("r.csv", "1,The lamp is bright and it is cheap.\n2,The fan is loud but it works.\n")


def test_the_user_overrides_the_guess(read):
    (document,) = read("r.csv", table(ROWS[:2]), columns={"text": "category", "id": None, "domain": "Stars"})
    assert (document.text, document.domain) == ("kettle", "4")
    with pytest.raises(InputError, match=r"no column 'Body'.*Review ID, Category"):
        read("r.csv", table(), columns={"text": "Body"})


def test_a_preview_shows_the_guess_the_first_documents_and_the_bad_rows(save):
    shown = preview(save("r.csv", table([ROWS[0], ["x"] * 5, *ROWS[1:]])), limit=2)
    assert (shown.format, shown.columns, shown.error) == ("table", tuple(ROWS[0]), None)
    assert {role: name for role, name in shown.roles.items() if name} == {
        "text": "Review Text",
        "id": "Review ID",
        "domain": "Category",
    }
    assert ([document.id for document in shown.documents], shown.report.bad_row_count) == (["1", "2"], 1)


def test_a_preview_without_a_text_column_lets_the_user_choose(save):
    path = save("r.csv", "a,b\n1,Good\n")
    assert (preview(path).columns, "no column looks like the text" in preview(path).error) == (("a", "b"), True)
    assert preview(path, ReadOptions(columns={"text": "b"})).documents[0].text == "Good"


@pytest.mark.parametrize(
    "content",
    [
        '{"id": 1, "reviewText": "Good"}\n{"id": 2, "reviewText": "Bad"}\n',
        '[\n {"id": 1, "body": "Good"},\n {"id": 2, "body": "Bad"}\n]',
        '{"page": 1, "reviews": [{"id": 1, "text": "Good"}, {"id": 2, "text": "Bad"}]}',
        '{"id": {"0": 1, "1": 2}, "text": {"0": "Good", "1": "Bad"}}',
        '{"id": [1, 2], "text": ["Good", "Bad"]}',
    ],
)
def test_json_rows_are_a_table(read, content):
    assert [(document.id, document.text) for document in read("r.json", content)] == [("1", "Good"), ("2", "Bad")]


MUG = "Nice mug.\r\nIt leaks, it does."


@pytest.mark.parametrize(
    "cells",
    [
        {"mention_start": 0, "mention_end": 8, "anaphor_start": "11.0", "anaphor_end": 13, "label": 1},
        {"Antecedent": "Nice mug", "Pronoun": "It", "Label": "Yes"},
        {"mention": "0-8", "anaphor": "It", "anaphor offset": 11, "label": "TRUE"},
    ],
)
def test_a_pair_is_given_by_offsets_or_by_words(read, cells):
    (document,) = read("p.csv", table([["text", *cells], [MUG, *cells.values()]]))
    assert document.pairs == (Pair(Span(0, 8), Span(11, 13), 1),)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["mug", "", "it", "52", "1"], r"anaphor 52-54 ends past the text \(22 characters\)"),
        (["mug", "", "it", "", "1"], "'it' is in the text 2 times"),
        (["mug", "1", "it", "6", "1"], "is 'mug', but the text at 1-4"),
        (["jug", "", "it", "6", "1"], "'jug' is not in the text"),
        (["mug", "", "it", "6", "perhaps"], "must be 1 or 0"),
    ],
)
def test_a_doubtful_pair_names_its_line_and_cause(read, row, message):
    header = ["text", "mention", "mention_start", "anaphor", "anaphor_start", "label"]
    with pytest.raises(InputError, match=rf"p\.csv, line 2: .*{message}"):
        read("p.csv", table([header, ["A mug it is, so be it.", *row]]))


def test_rows_with_an_annotator_are_judgements_and_not_gold(read):
    rows = [
        ["text", "mention", "anaphor", "annotator", "label"],
        [MUG, "mug", "It", "ann", 1],
        [MUG, "mug", "It", "bo", "?"],
    ]
    (document,) = read("p.csv", table(rows))
    spans = Span(5, 8), Span(11, 13)
    assert document.judgements == (Judgement("ann", *spans, "yes"), Judgement("bo", *spans, "unsure"))
    assert document.pairs == (Pair(*spans),)


@given(st.lists(st.text(st.sampled_from("=+-@'\t\r\n\",; a🔋"), max_size=6), min_size=1, max_size=5))
def test_a_written_table_holds_no_formula_and_reads_back_unchanged(tmp_path_factory, texts):
    content = table_bytes(["id", "text", "n"], ([number, text, -1] for number, text in enumerate(texts)))
    opened = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert not any(row[1].startswith(("=", "+", "-", "@", "\t", "\r")) for row in opened)
    assert {row[2] for row in opened[1:]} == {"-1"}
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(content)
    assert [row.cells["text"] for row in read_table(path).rows] == texts


def test_any_table_can_be_read_by_its_expected_columns(save):
    found = read_table(
        save("a.csv", "Round 1;;\nITEM;Who;Label\n1;ann;None\n"), expected=("item", "annotator", "label")
    )
    assert [(row.line, row.cells[found.column("label")]) for row in found.rows] == [(3, "None")]
    with pytest.raises(InputError, match="no column 'annotator'"):
        found.column("annotator")
    assert list(read_rows(save("b.tsv", "IsA\tkettle\tpot, small\n\nHasA\tpot\tlid\n")))[1] == (
        3,
        ["HasA", "pot", "lid"],
    )
