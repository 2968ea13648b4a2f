"""Bluesky: a post's thread, a feed, search results, or an account's records."""

from collections.abc import Callable, Iterator

from core.formats.social.conversations import Post
from core.formats.social.payloads import Payload, field, name_field, network_format, objects, post_id, text_field

# Where posts nest. A quoted post, under "embed", is not part of the conversation.
_NESTED = ("thread", "feed", "posts", "records", "parent", "post", "replies")


def _views(record: Payload) -> Iterator[tuple[Payload, bool]]:
    """Each post, parents first, and whether a feed gave it only as the context of a reply."""
    stack = [(record, False)]
    while stack:
        node, context = stack.pop()
        if "uri" in node and field(node, "record.text", "value.text") is not None:
            yield node, context
        nested = [(child, context) for name in _NESTED for child in objects(node.get(name))]
        nested += [(child, True) for path in ("reply.root", "reply.parent") for child in objects(field(node, path))]
        stack += reversed(nested)


def _posts(record: Payload, warn: Callable[[str], None]) -> Iterator[Post]:
    for view, context in _views(record):
        name, body = post_id(view, "uri"), field(view, "record", "value")
        yield Post(
            id=name,
            text=text_field(body, "text"),
            author=name_field(view, "author.handle") or name.removeprefix("at://").partition("/")[0],
            parent=name_field(body, "reply.parent.uri"),
            conversation=name_field(body, "reply.root.uri"),
            genre="bluesky",
            context=context,
        )


def _recognises(record: Payload) -> bool:
    return any(str(view["uri"]).startswith("at://") for view, _ in _views(record))


FORMATS = (network_format("bluesky", "Bluesky", _recognises, _posts),)
