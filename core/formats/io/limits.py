"""How much Corefdesk reads. docs/formats.md states these."""

FILE_BYTES = 4 * 2**30
UNPACKED_BYTES = 16 * 2**30
# Real corpora shrink about tenfold. Past the allowance, a far higher ratio is refused before the disk or memory fills.
UNPACK_RATIO = 200
UNPACK_ALLOWANCE_BYTES = 256 * 2**20
# A workbook is held in memory whole.
WORKBOOK_BYTES = 2**30
SHEET_CELLS = 50_000_000
COLUMNS = 20_000
ARCHIVE_FILES = 1_000_000
DOCUMENT_CHARACTERS = 5_000_000
# One line, row or JSON value, which may hold a longest document with its tokens and labels.
RECORD_CHARACTERS = 250_000_000
JSON_DEPTH = 100
REPLY_DEPTH = 10_000
# A post is copied into every thread below it, so threads can be far larger than the posts that they are cut from.
THREAD_GROWTH = 200
THREAD_ALLOWANCE_CHARACTERS = 50_000_000
# What the child process that previews an upload may take, and hand back.
PREVIEW_MEMORY_BYTES = 2**30
PREVIEW_SECONDS = 60
PREVIEW_BYTES = 64 * 2**20


def size(count: int) -> str:
    return f"{count / 2**30:.3g} GB" if count >= 2**30 else f"{count / 2**20:.3g} MB"
