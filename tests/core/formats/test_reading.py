import gzip
import io
import json
import subprocess
import sys
import zipfile

import pytest

from core.documents import Document, Span
from core.errors import InputError
from core.formats.io import limits
from core.formats.native import from_record, to_record
from core.formats.reading import BadRowError, ReadOptions, preview, read_documents
from core.formats.writing import write_documents


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def test_unlabelled_differs_from_labelled_with_none(read):
    assert [d.chains for d in read("a.jsonl", [{"text": "Great!"}, {"text": "Fine.", "chains": []}])] == [None, ()]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_json_array_of_any_size_reads_like_lines(read, indent):
    records = [{"id": str(number), "text": "The lamp is fine. " * (number % 7) * 500} for number in range(30)]
    assert read("a.json", json.dumps(records, indent=indent)) == read("a.jsonl", records)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "Oh', "not valid JSON"),
        ("12", "not a JSON object"),
        ('{"id": "x"}', 'no "text"'),
        ('{"text": "It", "chains": [{"mentions": [[0, 9]]}]}', r"0-9 ends past the text \(2 characters\)"),
        ('{"text": "It", "chains": [{"mentions": [[1, 1]]}]}', "does not end after its start"),
        ('{"text": "It", "pairs": [{"mention": [0, 1]}]}', "anaphor is None"),
        ('{"text": "It", "pairs": [{"mention": [0, 1], "anaphor": [1, 2], "label": 2}]}', "label is 2"),
        ('{"text": "It", "split": "later"}', "train, dev or test"),
        ('{"text": "It is", "turns": [{"start": 0, "end": 3}, {"start": 2, "end": 5}]}', "overlap"),
        ('{"id": "a", "text": "Other"}', "'a' is also on line 1"),
        ('{"text": "It", "x": ' + "[" * 200 + "]" * 200 + "}", "nested"),
        ('{"text": "It", "x": ' + "[" * 9000 + "]" * 9000 + "}", "nested"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_row_stops_reading_or_is_skipped(read, report, line, message):
    content = f'{{"id": "a", "text": "One"}}\n\n{line}\n{{"id": "b", "text": "Two"}}\n'
    with pytest.raises(BadRowError, match=rf"a\.jsonl, line 3: .*{message}.*--skip-bad-rows"):
        read("a.jsonl", content)
    assert [document.id for document in read("a.jsonl", content, skip_bad_rows=True)] == ["a", "b"]
    assert [row.line for row in report.bad_rows] == [3]


def test_a_broken_first_line_is_a_bad_row_like_any_other(read):
    assert len(read("a", '{"text": "Oh\n{"text": "One"}\n{"text": "Two"}\n', skip_bad_rows=True)) == 2


def test_a_fault_inside_an_array_cannot_be_skipped(read):
    with pytest.raises(InputError, match=r"line 3: .*Nothing after it"):
        read("a.json", '[\n{"text": "One"},\n{"text" "Two"},\n{"text": "Three, and on"}\n]', skip_bad_rows=True)


def test_the_report_stays_small(read, report):
    read("a.jsonl", [{"text": "Same"}] * 500 + [{"text": 1}] * 500, skip_bad_rows=True)
    assert (report.bad_row_count, len(report.bad_rows)) == (500, 100)
    assert report.warnings == [
        "Documents that repeat an earlier text, all kept: 499 (a.jsonl, line 2; a.jsonl, line 3; a.jsonl, line 4; …)"
    ]


def test_a_newer_version_is_refused_even_when_skipping(read):
    with pytest.raises(InputError, match=r"line 1: .*version 2 .*Upgrade"):
        read("a.jsonl", [{"text": "It", "format_version": 2}], skip_bad_rows=True)


def test_nul_and_half_an_emoji_keep_their_place_and_can_be_stored():
    record = {"id": "a\0", "text": "\ud83d\0 It", "chains": [{"mentions": [[3, 5]], "n": ["\udc00", float("nan")]}]}
    document = from_record(record)
    assert document.chains[0].mentions[0].of(document.text) == "It"
    assert b"u0000" not in json.dumps(to_record(document), ensure_ascii=False, allow_nan=False).encode()


def test_ids_from_content_are_distinct_and_survive_renaming_and_resaving(read):
    ids = [d.id for d in read("a.csv", 'text\nGood\n"Café\nhere"\nGood\n')]
    assert len(set(ids)) == 3
    assert [
        d.id for d in read("b.tsv", 'n\tText\r\n1\tGood\r\n2\t"Cafe\u0301\r\nhere"\r\n3\tGood '.encode("utf-16"))
    ] == ids
    assert from_record({"text": "Good"}).id == ids[0]


def test_a_document_given_twice_is_read_once(save, report):
    paths = [save(name, [{"id": 1, "text": "Good"}]) for name in ("a.jsonl", "copy.jsonl")]
    assert len(list(read_documents([*paths, paths[0]], report=report))) == 1
    assert "given twice" in report.warnings[0]


def test_two_files_may_use_the_same_ids(save, report):
    paths = [save("lamps.csv", "id,text\n1,A lamp\n"), save("fans.csv", "id,text\n1,A fan\n")]
    assert [document.id for document in read_documents(paths, report=report)] == ["1", "fans.csv/1"]
    assert "fans.csv/1" in report.warnings[0]


def test_files_of_one_name_in_two_folders_are_told_apart(save):
    paths = [save("lamps/r.csv", "id,text\n1,A lamp\n"), save("fans/r.csv", "id,text\n1,A fan\n")]
    assert len({document.id for document in read_documents(paths)}) == 2


def test_a_repeated_mention_is_counted_once_with_a_warning(read, report):
    (document,) = read("a.jsonl", [{"text": "lamp it", "chains": [{"mentions": [[0, 4], [5, 7], [0, 4]]}]}])
    assert document.chains[0].mentions == (Span(0, 4), Span(5, 7))
    assert "listed twice" in report.warnings[0]


def test_defaults_fill_in_but_do_not_replace(read):
    documents = read("a.jsonl", [{"text": "A", "domain": "fan"}, {"text": "B"}], domain="lamp", genre="review")
    assert [(document.domain, document.genre) for document in documents] == [("fan", "review"), ("lamp", "review")]


FOLDER = {
    "b.txt": "Review, part two\r\nIt hums, and hums, and hums.\r\nThe end",
    "deep/a.txt.gz": gzip.compress(b"[1] A lamp."),
    "README.md": "Not a review",
    ".hidden.txt": "Not a review",
    "__MACOSX/b.txt": "Not a review",
    "logo.png": b"\x89PNG\0\0",
    "empty.txt": "",
    "list.csv": "file,stars\nb.txt,4\n",
}


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_or_zip_of_plain_text(save, report, packed):
    files = [save(f"in/{name}", content) for name, content in FOLDER.items()]
    path = save("in.zip", zipped(FOLDER)) if packed else files[0].parent
    documents = list(read_documents(path, report=report))
    assert [(d.id, d.text) for d in documents] == [("b", FOLDER["b.txt"].replace("\r", "")), ("a", "[1] A lamp.")]
    assert all(name in " ".join(report.warnings) for name in ("logo.png", "empty.txt", "list.csv"))
    assert preview(path).format == "text"


def test_a_text_file_can_hold_a_document_a_line(read):
    assert [document.text for document in read("a.txt", "Good, cheap\n\nBad\n", format="lines")] == [
        "Good, cheap",
        "Bad",
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", r"a\.csv is empty"),
        ("a.csv", "id,text\n", "No documents were found in a.csv"),
        ("a.pdf", b"%PDF-1.7", r"a\.pdf is not in a format.*--from"),
        ("a.jsonl.gz", gzip.compress(b'{"text": "A"}\n' * 99)[:-20], "damaged or cut short"),
        ("a.zip", zipped({"a.txt": "A"})[:-30], "damaged"),
        ("a.docx", zipped({"[Content_Types].xml": "<a/>"}), "not a workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("limit", "name", "content", "message"),
    [
        ("FILE_BYTES", "a.txt", "A" * 2000, "the limit is"),
        ("UNPACKED_BYTES", "a.txt.gz", gzip.compress(b"A" * 2000), "unpacks to more than"),
        ("UNPACKED_BYTES", "a.zip", zipped({"a.txt": "A" * 2000}), "unpacks to more than"),
        ("UNPACK_ALLOWANCE_BYTES", "a.txt.gz", gzip.compress(b"A" * 10**6), "unpacks to more than"),
        ("DOCUMENT_CHARACTERS", "a.txt", "A" * 2000, "limit of 1,000 characters"),
        ("DOCUMENT_CHARACTERS", "a.csv", "text\n" + "A" * 2000, "line 2: The text has 2,000 characters"),
        ("RECORD_CHARACTERS", "a.jsonl", json.dumps({"text": "A" * 2000}), "limit of 1,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_past_a_limit_the_refusal_names_it(read, monkeypatch, limit, name, content, message):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_a_side_table_gives_splits_and_genres_but_the_files_split_wins(read, save, report):
    table = save("s.tsv", "Doc\tSplit\tGenre\tMode\na\tTest\tvlog\tspoken\nb\tdev\tnews\twritten\n")
    records = [{"id": "a", "text": "A"}, {"id": "b", "text": "B", "split": "train"}, {"id": "c", "text": "C"}]
    assert [(d.split, d.genre, d.extra.get("genre_group")) for d in read("a.jsonl", records, splits=table)] == [
        ("test", "vlog", "spoken"),
        ("train", "news", "written"),
        (None, None, None),
    ]
    assert len(report.warnings) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,split\nzz,dev\n", "names none of the documents"),
        ("id,stars\na,1\n", "no column 'split'"),
        ("id,split\na,dev\na,test\n", "line 3: 'a' has another split"),
    ],
)
def test_a_side_table_that_does_not_fit_is_an_error(read, save, content, message):
    with pytest.raises(InputError, match=message):
        read("a.jsonl", [{"id": "a", "text": "A"}], splits=save("s.csv", content))


def test_a_failed_write_leaves_the_old_file(save, tmp_path):
    path = save("a.jsonl", [{"id": "a", "text": "A"}, {"text": 1}])
    before = path.read_bytes()
    with pytest.raises(BadRowError):
        write_documents(read_documents(path), path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])
    write_documents(read_documents(path, ReadOptions(skip_bad_rows=True)), path)
    assert list(read_documents(path)) == [Document("a", "A")]


def test_an_unknown_output_format_lists_the_known(tmp_path):
    with pytest.raises(InputError, match=r"\.conllu \(corefud\)"):
        write_documents([], tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="Choose from: native"):
        write_documents([], tmp_path / "a.jsonl", "gap")


def test_formats_and_scoring_load_no_heavy_library():
    code = "import sys, core.evaluation.metrics.chain_scoring, core.formats.reading as r; r.all_formats()"
    code += "; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "spacy", "transformers", "pandas", "scipy"} & set(loaded)
