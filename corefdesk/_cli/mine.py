"""`corefdesk mine`."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import typer

from core.documents import Document
from core.errors import InputError
from core.formats.io.options import ReadOptions
from core.knowledge.ranking import Cutoff, RankedPhrase
from corefdesk._cli.console import JsonFlag, print_json, print_table, say
from corefdesk._cli.flags import ClusterFlag
from corefdesk._cli.reading_flags import Files, read_files, reading_flags

app = typer.Typer()

_DROPPED_SHOWN = 15


@app.command()
@reading_flags
def mine(
    files: Files,
    options: ReadOptions,
    word: Annotated[str, typer.Option(metavar="TEXT", help='A word, or a mention such as "the red Kestrel".')],
    top_k: Annotated[
        int | None,
        typer.Option(metavar="K", help=f"Keep this many phrases. [default: {Cutoff.top_k}; all with --threshold]"),
    ] = None,
    min_count: Annotated[
        int, typer.Option(metavar="N", help="Keep phrases that share this many sentences with the word.")
    ] = Cutoff.min_count,
    threshold: Annotated[
        float | None, typer.Option(metavar="SCORE", help="Keep phrases whose tf-idf reaches this.")
    ] = None,
    cluster: ClusterFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Show the phrases that a domain's documents give a word, before and after tf-idf filtering.

    Dev and test documents are never mined. Kind-of links are kept whatever the cut-off. Where the files hold several
    domains, --domain chooses one; without it, the one that uses the word in most documents is mined.

    Example: corefdesk mine reviews.jsonl --word Kestrel --top-k 10
    """
    from core.knowledge.mining import may_feed_mining
    from core.knowledge.shards import mine_documents
    from core.text.words import keys_of

    cutoff = Cutoff(Cutoff.top_k if top_k is None and threshold is None else top_k, min_count, threshold or 0.0)
    if not keys_of(word):
        raise InputError(f"--word {word!r} holds no word. Give one, as in --word battery.")
    documents = [document for document in read_files(files, options) if may_feed_mining(document)]
    domain = _choose_domain(documents, word, options.domain)
    documents = [document for document in documents if document.domain_name == domain]

    say(f"Parsing and mining domain {domain}. Documents: {len(documents):,}")
    mined = mine_documents(documents, cluster)[domain]
    kept, dropped = cutoff.split(mined.rank(word))
    words = mined.mention_words(word)
    if not words:
        common = ", ".join(noun for noun, _ in mined.frequent_words(8)) or "none"
        say(f"No sentence has {word!r} as a noun, name, verb or adjective. The commonest nouns: {common}.")
    if as_json:
        rows = {"kept": [row._asdict() for row in kept], "dropped": [row._asdict() for row in dropped]}
        print_json({"domain": domain, "documents": len(documents), "words": words, **rows})
    elif words:
        _print_phrases(f"Kept: {len(kept):,}", kept)
        _print_phrases(f"Dropped: {len(dropped):,} (--json lists them all)", dropped[:_DROPPED_SHOWN])


def _choose_domain(documents: Sequence[Document], word: str, wanted: str | None) -> str:
    from core.text.words import keys_of

    domains = sorted({document.domain_name for document in documents})
    if not domains:
        raise InputError("There is nothing to mine. Give unlabelled or training documents: dev and test stay unseen.")
    if wanted and wanted not in domains:
        raise InputError(f"No document to mine has the domain {wanted!r}. Choose --domain from: {', '.join(domains)}.")
    if wanted or len(domains) == 1:
        return wanted or domains[0]
    last = keys_of(word)[-1]
    uses = Counter(document.domain_name for document in documents if last in keys_of(document.text))
    domain = max(domains, key=uses.__getitem__)
    say(f"The files hold {len(domains)} domains, and {domain} uses {word!r} most. Choose another with --domain.")
    return domain


def _print_phrases(title: str, rows: Sequence[RankedPhrase]) -> None:
    cells = [(r.phrase, r.word, r.count, r.tf, r.idf, r.score, "kind-of" if r.kind_of else "") for r in rows]
    print_table(("phrase", "word", "count", "tf", "idf", "score", "link"), cells, title)
