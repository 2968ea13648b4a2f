"""Downloading open corpora and knowledge from their publishers."""

import http.client
import re
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from core.errors import InputError, SetupError
from core.formats.io.rows import table_bytes
from core.formats.writing import replacing

# What is being fetched, how much of it is done, and the total (0 when unknown).
OnProgress = Callable[[str, int, int], None]

_TIMEOUT_SECONDS = 30
_SPOKEN_GENRES = {"conversation", "court", "interview", "podcast", "speech", "vlog"}
_CONCEPTNET_FILE = "conceptnet-assertions-5.7.0.csv.gz"


@dataclass(frozen=True)
class Resource:
    """`fetch` gets the address and the folder, and returns a command that shows how to use what it fetched."""

    title: str
    size: str
    licence: str
    address: str
    fetch: Callable[[str, Path, OnProgress], str]


def _chunks(url: str, starts: tuple[bytes, ...]) -> Iterator[tuple[bytes, int]]:
    """Each with the total size. A proxy's or a login page's answer does not begin with one of `starts`."""
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            total, count = int(response.headers.get("Content-Length") or 0), 0
            while chunk := response.read(2**18):
                if not count and not chunk.startswith(starts):
                    raise SetupError(
                        f"{url} did not answer with the expected file. A proxy or a login page may be in the way."
                    )
                count += len(chunk)
                yield chunk, total
            if count < max(total, 1):
                raise http.client.IncompleteRead(b"")
    except urllib.error.HTTPError as error:
        raise SetupError(f"{url} answered {error.code} {error.reason}. Try again later, or name a mirror.") from None
    except http.client.IncompleteRead:
        raise SetupError(f"The download of {url} broke off. Run the command again; whole files are kept.") from None
    except (OSError, http.client.HTTPException, ValueError) as error:
        raise SetupError(
            f"Could not reach {url} ({getattr(error, 'reason', error)}). If this machine is offline, fetch it on "
            "another and copy the folder. Behind a proxy, set HTTPS_PROXY."
        ) from None


def _download(
    url: str, path: Path, starts: tuple[bytes, ...], on_bytes: Callable[[int, int], None] | None = None
) -> None:
    """A file is there only when it is whole, so one that exists is not fetched again."""
    if path.exists():
        return
    with replacing(path) as file:
        for chunk, total in _chunks(url, starts):
            file.write(chunk)
            if on_bytes:
                on_bytes(file.tell(), total)


def _gum_documents(listing: str) -> list[tuple[str, str, str]]:
    """The name, split and genre of each document in splits.md, less Reddit's, whose words are not published."""
    documents, split = [], None
    for line in listing.splitlines():
        if heading := re.fullmatch(r"##\s*(\w+)\s*", line):
            split = heading[1]
        item = re.fullmatch(r"\s*\*\s*(GUM_([a-z]+)_\w+)\s*", line)
        if item and split and split != "test2" and item[2] != "reddit":
            documents.append((item[1], split, item[2]))
    return documents


def ontogum_files(folder: Path) -> tuple[Path, Path]:
    """Where the corpus and its table of splits and genres go."""
    return folder / "ontogum", folder / "ontogum-splits.csv"


def _fetch_ontogum(address: str, folder: Path, on_progress: OnProgress) -> str:
    url = f"{address}/splits.md"
    documents = _gum_documents(b"".join(chunk for chunk, _ in _chunks(url, (b"#",))).decode(errors="replace"))
    if not documents:
        raise SetupError(f"{url} lists no documents. The address must be that of the GUM repository's files.")
    corpus, splits = ontogum_files(folder)
    for done, (name, _, _) in enumerate(documents, 1):
        _download(f"{address}/coref/ontogum/conllu/{name}.conllu", corpus / f"{name}.conllu", (b"#", b"\xef\xbb\xbf#"))
        on_progress("documents", done, len(documents))
    rows = [(*document, "spoken" if document[2] in _SPOKEN_GENRES else "written") for document in documents]
    with replacing(splits) as file:
        file.write(table_bytes(("id", "split", "genre", "genre_group"), rows))
    return f"corefdesk stats {corpus} --splits {splits}"


def _fetch_conceptnet(address: str, folder: Path, on_progress: OnProgress) -> str:
    path = folder / _CONCEPTNET_FILE
    _download(
        f"{address}/{path.name}", path, (b"\x1f\x8b",), lambda done, total: on_progress("MB", done >> 20, total >> 20)
    )
    return f"corefdesk train pairs FILE... --general {path} --output DIR"


RESOURCES = {
    "ontogum": Resource(
        "OntoGUM: the GUM corpus (V11) in the OntoNotes scheme, by Zeldes and students; Zhu, Pradhan and Zeldes (2021)",
        "about 20 MB",
        "Labels CC BY 4.0. The texts have Creative Commons licences by genre, some of them non-commercial: see "
        "https://github.com/amir-zeldes/gum",
        "https://raw.githubusercontent.com/amir-zeldes/gum/72ce5ac",
        _fetch_ontogum,
    ),
    "conceptnet": Resource(
        "ConceptNet 5.7, which includes Open Mind Common Sense, by Speer, Chin and Havasi (2017)",
        "about 500 MB",
        "CC BY-SA 4.0: see https://conceptnet.io",
        "https://s3.amazonaws.com/conceptnet/downloads/2019/edges",
        _fetch_conceptnet,
    ),
}


def find_resource(name: str) -> Resource:
    if name.lower() not in RESOURCES:
        raise InputError(f"There is no resource called {name!r}. Choose from: {', '.join(RESOURCES)}.")
    return RESOURCES[name.lower()]


def fetch_resource(resource: Resource, folder: Path, on_progress: OnProgress, mirror: str | None = None) -> str:
    """Returns a command that uses what was fetched. `mirror` is an address that holds the publisher's files."""
    if mirror and not re.match(r"(?i)https?://", mirror):
        raise InputError(f"The mirror {mirror!r} must start with https:// or http://.")
    return resource.fetch((mirror or resource.address).rstrip("/"), folder, on_progress)
