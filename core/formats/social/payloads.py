"""Reading the JSON that social networks return, where any field may be missing or of another type."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from core.errors import InputError
from core.formats.io.decoding import storable
from core.formats.io.sources import Source
from core.formats.io.values import parse_name
from core.formats.registry import Format, Items
from core.formats.social.conversations import Post

Payload = Mapping[str, Any]


def field(payload: Any, *paths: str) -> Any:
    """The first of the dotted `paths` that leads to a value."""
    for path in paths:
        value = payload
        for name in path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        if value is not None:
            return value
    return None


def name_field(payload: Any, *paths: str) -> str | None:
    return parse_name(field(payload, *paths), paths[0])


def text_field(payload: Any, *paths: str) -> str:
    value = field(payload, *paths)
    return storable(value).strip() if isinstance(value, str) else ""


def post_id(payload: Any, *paths: str) -> str:
    if (name := name_field(payload, *paths)) is None:
        raise InputError(f'A post has no "{paths[-1]}".')
    return name


def objects(value: Any) -> list[Payload]:
    """An object, or the objects in a list."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def unescape_markup(text: str) -> str:
    """Twitter and Reddit escape these three and nothing else."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


_Posts = Callable[[Payload, Callable[[str], None]], Iterable[Post]]


def network_format(name: str, title: str, recognises: Callable[[Payload], bool], posts: _Posts) -> Format:
    """`posts` gets each JSON object of a file, and a function to warn with."""

    def detect(source: Source) -> bool:
        return any("format_version" not in record and recognises(record) for record in source.first_records)

    return Format(name, title, detect, partial(read_posts, posts))


def read_posts(posts: _Posts, source: Source) -> Items:
    for line, record in source.records(may_be_cut=True):
        with source.row(line):
            in_record = list(posts(record, partial(source.warn, line=line)))
            if not in_record:
                source.warn("Records with no post, passed over", line)
            yield from ((line, post) for post in in_record)
