"""YouTube: the Data API's comment threads, and youtube-comment-downloader's lines. yt-dlp's files are tables."""

from collections.abc import Callable, Iterator

from core.formats.social.conversations import Post
from core.formats.social.payloads import Payload, field, name_field, network_format, objects, post_id, text_field


def _api_post(comment: Payload) -> Post:
    return Post(
        id=post_id(comment, "id"),
        text=text_field(comment, "snippet.textOriginal", "snippet.textDisplay"),
        author=name_field(comment, "snippet.authorDisplayName"),
        parent=name_field(comment, "snippet.parentId"),
        genre="youtube",
    )


def _posts(record: Payload, warn: Callable[[str], None]) -> Iterator[Post]:
    if "cid" in record:
        name = post_id(record, "cid")  # A reply's id is its parent's, a dot, and its own.
        yield Post(
            name,
            text_field(record, "text"),
            name_field(record, "author"),
            name.rpartition(".")[0] or None,
            genre="youtube",
        )
        return
    for item in objects(record.get("items", record)):
        replies = objects(field(item, "replies.comments"))
        total = field(item, "snippet.totalReplyCount")
        if isinstance(total, int) and total > len(replies):
            warn("Threads of which YouTube gave only some replies")
        yield from map(_api_post, [*objects(field(item, "snippet.topLevelComment") or item), *replies])


def _recognises(record: Payload) -> bool:
    return (
        str(record.get("kind")).startswith("youtube#comment")
        or {"cid", "text", "votes"} <= set(record)
        or {"cid", "text", "reply"} <= set(record)
    )


FORMATS = (network_format("youtube", "YouTube comments", _recognises, _posts),)
