"""Reddit: the API's listings of a post and its comments, and dumps with one of either on each line."""

import re
from collections.abc import Callable, Iterator

from core.formats.social.conversations import Post
from core.formats.social.payloads import (
    Payload,
    field,
    name_field,
    network_format,
    objects,
    post_id,
    text_field,
    unescape_markup,
)

_GONE = ("[deleted]", "[removed]")


def _bare(name: str | None) -> str | None:
    return name and re.sub(r"^t\d_", "", name)


def _post(data: Payload) -> Post:
    """A deleted comment adds no turn, but still joins its replies to its parent."""
    parts = (text_field(data, name) for name in ("title", "selftext", "body"))
    text = unescape_markup("\n".join(part for part in parts if part and part not in _GONE))
    author = name_field(data, "author")
    return Post(
        id=post_id(data, "id"),
        text=text,
        author=None if author in _GONE else author,
        parent=_bare(name_field(data, "parent_id")),
        conversation=_bare(name_field(data, "link_id")),
        genre="reddit",
        context=not text,
    )


def _posts(record: Payload, warn: Callable[[str], None]) -> Iterator[Post]:
    stack = [record]
    while stack:
        thing = stack.pop()
        data = next(iter(objects(thing.get("data"))), thing)
        if thing.get("kind") == "more":
            warn("Places where Reddit left comments out ('load more')")
        elif "body" in data or "title" in data:
            post = _post(data)
            if not post.text:
                warn("Deleted comments, left out of their threads")
            yield post
        stack += reversed(objects(field(data, "children", "replies")))


def _recognises(record: Payload) -> bool:
    if record.get("kind") in ("Listing", "t1", "t3") and "data" in record:
        return True
    return {"id", "subreddit"} <= set(record) and ("selftext" in record or {"body", "parent_id"} <= set(record))


FORMATS = (network_format("reddit", "Reddit", _recognises, _posts),)
