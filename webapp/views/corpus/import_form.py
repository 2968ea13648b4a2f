"""Uploading files, previewing each with its own columns, and starting the import."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from annotations.documents import imports
from annotations.people.rights import Member
from core.errors import InputError
from core.formats.io.columns import PAIR_ROLES, ROLES
from core.formats.reading import Preview, ReadOptions, all_formats
from core.formats.typed_digests import MARKUP_DECODED
from core.labels.histories import operations_of
from webapp.components.buttons import button_after_fields
from webapp.components.jobs import show_jobs
from webapp.components.text import notice, quiet, shortened, shown_errors, table
from webapp.views.corpus.offers import show_offers

_PREVIEWED = 5
_KEPT_PREVIEWS = 30
_FORMATS = (
    "The format is found from the content: CSV, TSV, xlsx, JSON and JSON Lines, plain text, CoNLL-2012, CorefUD, "
    "e2e-coref, GAP, exports of INCEpTION, brat, Label Studio, Prodigy and doccano, and exports of Twitter, "
    "Mastodon, Bluesky, Reddit and YouTube. Zips and gzip work too."
)


def show_import(member: Member) -> None:
    turn = st.session_state.setdefault("uploads", 0)  # A new key empties the widgets after an import.
    uploads = st.file_uploader("Reviews, threads or a corpus", accept_multiple_files=True, key=f"files-{turn}")
    with st.container(), shown_errors():
        if uploads:
            _form(member, uploads, turn)
        else:
            quiet(_FORMATS)
    show_jobs(member, ("import",))
    show_offers(member)


def _form(member: Member, uploads: list[UploadedFile], turn: int) -> None:
    options, splits = _options(turn)
    chosen: dict[str, imports.Columns] = st.session_state.setdefault("chosen-columns", {})
    upload = uploads[0]
    if len(uploads) > 1:
        upload = uploads[st.selectbox("File to preview", range(len(uploads)), format_func=lambda n: uploads[n].name)]
    above_columns, preview = st.container(), _preview(member, upload, uploads, options)
    if preview.columns:
        chosen[upload.file_id] = _columns(preview, upload, chosen.get(upload.file_id, {}))
        preview = _preview(member, upload, uploads, replace(options, columns=chosen[upload.file_id]))
    with above_columns:
        _show_preview(upload.name, preview)
    skips = st.checkbox("Skip bad rows", help="Otherwise one bad row stops the import, and nothing is imported.")
    queues = st.checkbox(
        "Queue unlabelled documents for annotators", True, help="Otherwise they only feed knowledge mining."
    )

    def start() -> None:
        columns = [chosen.get(file.file_id, {}) for file in uploads]
        imports.start_import(member, uploads, replace(options, skip_bad_rows=skips), splits, queues, columns)
        st.session_state.update({"uploads": turn + 1, "chosen-columns": {}, "previews": {}})

    button_after_fields("Import", start, f"import-{turn}", type="primary", disabled=preview.error is not None)


def _options(turn: int) -> tuple[ReadOptions, UploadedFile | None]:
    first, second = st.columns(2, vertical_alignment="bottom")
    domain = first.text_input(
        "Domain of documents that name none",
        key=f"domain-{turn}",
        placeholder="such as camera",
        help="The kind of product or topic. Knowledge is mined, and scores are given, for each domain.",
    )
    as_typed = second.checkbox(
        "Keep HTML entities and line-break tags as typed",
        key=f"typed-{turn}",
        help="Otherwise `&amp;` becomes & and `<br>` a new line, in unlabelled tables and social exports.",
        wrap=True,
    )
    with st.expander("Format, encoding, genre and splits"):
        titles = {known.name: known.title for known in all_formats()}
        first, second, third = st.columns(3)
        name = first.selectbox("Format", titles, None, titles.__getitem__, f"format-{turn}", placeholder="Detect")
        encoding = second.text_input("Encoding", key=f"encoding-{turn}", placeholder="Detect")
        genre = third.text_input("Genre of documents that name none", key=f"genre-{turn}")
        relations = st.text_input(
            "Relations that mean coreference, with commas between",
            key=f"relations-{turn}",
            placeholder="Detect",
            help="For a file from an annotation tool, where the names of its relations do not tell.",
        )
        splits = st.file_uploader("A table of document ids with their splits", key=f"splits-{turn}")
    options = ReadOptions(
        format=name,
        domain=domain.strip() or None,
        genre=genre.strip() or None,
        encoding=encoding.strip() or None,
        decode_markup=not as_typed,
        relations=[*filter(None, map(str.strip, relations.split(",")))],
    )
    return options, splits


def _preview(member: Member, upload: UploadedFile, uploads: Sequence[UploadedFile], options: ReadOptions) -> Preview:
    """Every change on the page runs it again, and need not read the files again."""
    kept: dict[str, Preview] = st.session_state.setdefault("previews", {})
    key = repr((upload.file_id, [file.file_id for file in uploads], options))
    if key not in kept:
        if len(kept) >= _KEPT_PREVIEWS:
            kept.clear()
        with st.spinner("Reading the file"):
            try:
                kept[key] = imports.preview_upload(member, upload, options, uploads)
            except InputError as error:
                kept[key] = Preview("", "", error=str(error))
    return kept[key]


def _columns(preview: Preview, upload: UploadedFile, earlier: imports.Columns) -> imports.Columns:
    """Shows the guess for each role, and returns the ones that the user changed."""
    chosen: imports.Columns = {}
    has_pairs = any(preview.roles.get(role) for role in PAIR_ROLES)
    main, pairs = st.container(), st.expander("Columns of a table of pairs", expanded=has_pairs)
    choices = [None, *preview.columns]
    for place, roles in ((main, [role for role in ROLES if role not in PAIR_ROLES]), (pairs, PAIR_ROLES)):
        for number, role in enumerate(roles):
            if number % 4 == 0:  # A row at a time keeps the order for Tab, and on a phone.
                cells = place.columns(4)
            start = earlier[role] if role in earlier and earlier[role] in choices else preview.roles.get(role)
            chosen[role] = cells[number % 4].selectbox(
                f"{role.replace('_', ' ').capitalize()} column",
                choices,
                choices.index(start),
                lambda column: "(none)" if column is None else column,
                f"{role}-{upload.file_id}-{preview.columns}",
            )
    return {role: column for role, column in chosen.items() if column != preview.roles.get(role)}


def _show_preview(name: str, preview: Preview) -> None:
    if preview.format:
        quiet(f"{name} is read as: {preview.title}")
    if preview.error:
        notice(preview.error, "error")
    decoded = [line for line in preview.report.warnings if line.startswith(MARKUP_DECODED)]
    if decoded:
        notice("\n".join(decoded))
    warnings = [line for line in preview.report.warnings if line not in decoded]
    if problems := [*map(str, preview.report.bad_rows[:_PREVIEWED]), *warnings]:
        notice("\n".join(problems), "warning")
    rows = [
        (
            *(d.id, d.domain or "", d.split or "", shortened(d.text, 200)),
            *map(len, (d.turns, d.chains or (), d.pairs, {operation.annotator for operation in operations_of(d)})),
        )
        for d in preview.documents[:_PREVIEWED]
    ]
    if rows:
        titles = ("Id", "Domain", "Split", "Text", "Posts", "Chains", "Pairs", "Annotators")
        filled = [any(column) for column in zip(*rows, strict=True)]
        table([*compress(titles, filled)], [[*compress(row, filled)] for row in rows])
