"""Mastodon: statuses, a status's context, and the outbox of an account's archive."""

from collections.abc import Callable, Iterator
from html.parser import HTMLParser

from core.formats.io.decoding import storable
from core.formats.social.conversations import Post
from core.formats.social.payloads import Payload, field, name_field, network_format, objects, post_id, text_field


class _Text(HTMLParser):
    """Hashtags, usernames and links are split across inline tags, so those add no space."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_data(self, data: str) -> None:
        self.parts.append(data)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("br", "p", "li", "blockquote", "pre") and self.parts:
            self.parts.append("\n")


def _text(status: Payload) -> str:
    """A content warning, then the content."""
    parser = _Text()
    parser.feed(text_field(status, "content").replace("<![", "&lt;!["))
    parser.close()
    return storable(f"{text_field(status, 'spoiler_text', 'summary')}\n{''.join(parser.parts).strip()}".strip())


def _posts(record: Payload, warn: Callable[[str], None]) -> Iterator[Post]:
    statuses = [status for part in ("ancestors", "descendants", "statuses") for status in objects(record.get(part))]
    statuses += [note for activity in objects(record.get("orderedItems")) for note in objects(activity.get("object"))]
    for outer in statuses or [record]:
        status = next(iter(objects(outer.get("reblog"))), outer)
        if "content" in status:
            author = name_field(status, "account.acct", "account.username", "attributedTo")
            parent = name_field(status, "in_reply_to_id", "inReplyTo")
            text = _text(status)
            yield Post(post_id(status, "id"), text, author, parent, genre="mastodon", decoded=text)


def _recognises(record: Payload) -> bool:
    status = next(iter(objects(field(record, "statuses"))), record)
    return bool({"descendants", "orderedItems"} & set(record)) or (
        "content" in status and isinstance(status.get("account"), dict)
    )


FORMATS = (network_format("mastodon", "Mastodon", _recognises, _posts),)
