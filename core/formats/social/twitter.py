"""Tweets: API v1.1, API v2 (pages, streams and twarc's flattened form) and an account's archive."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from core.formats.io.sources import Source
from core.formats.registry import Items
from core.formats.social.conversations import Post
from core.formats.social.long_tweets import CUT_SHORT, LongTweets
from core.formats.social.payloads import (
    Payload,
    field,
    name_field,
    network_format,
    objects,
    post_id,
    read_posts,
    text_field,
    unescape_markup,
)
from core.text.cleaning import decode_markup

# An archive names no author, but all of its tweets have the same one.
_ARCHIVE_AUTHOR = "archive owner"
_TEXT = ("note_tweet.text", "extended_tweet.full_text", "full_text", "text")
# A shorter tweet that ends in an ellipsis was typed so.
_SHORT_TWEET = 250
_OWN_FIELDS = {"id_str", "referenced_tweets", "edit_history_tweet_ids", "public_metrics", "__twarc"}


def _post(tweet: Payload, usernames: Mapping[str | None, str | None], *, context: bool = False) -> Post:
    author = name_field(tweet, "author_id", "user.id_str")
    replied = [one for one in objects(tweet.get("referenced_tweets")) if one.get("type") == "replied_to"]
    return Post(
        id=post_id(tweet, "id_str", "id"),
        text=unescape_markup(text_field(tweet, *_TEXT)),
        author=name_field(tweet, "user.screen_name", "author.username") or usernames.get(author) or author,
        parent=name_field(replied[0], "id")
        if replied
        else name_field(tweet, "in_reply_to_status_id_str", "in_reply_to_status_id"),
        conversation=name_field(tweet, "conversation_id"),
        genre="tweet",
        context=context,
        decoded=decode_markup(text_field(tweet, *_TEXT)),
    )


def _posts(record: Payload, warn: Callable[[str], None], long_tweets: LongTweets | None = None) -> Iterator[Post]:
    usernames = {
        name_field(user, "id"): name_field(user, "username") for user in objects(field(record, "includes.users"))
    }
    if "tweet" in record:
        usernames = {None: _ARCHIVE_AUTHOR}
    tweets = [
        tweet
        for tweet in objects(field(record, "data", "statuses", "tweet") or record)
        if field(tweet, *_TEXT) is not None
    ]
    # A page includes the tweets that its own refer to, and twarc puts them inside.
    referred = objects(field(record, "includes.tweets"))
    referred += [one for tweet in tweets for one in objects(tweet.get("referenced_tweets")) if "text" in one]
    for tweet in tweets:
        post = _post(tweet, usernames)
        whole = long_tweets.whole(post) if long_tweets else None
        if not whole and _is_cut_short(tweet, post.text):
            warn("Tweets that are cut short in the file")
        yield whole or post
    yield from (_post(tweet, usernames, context=True) for tweet in referred)


def _is_cut_short(tweet: Payload, text: str) -> bool:
    if field(tweet, *_TEXT[:2]) is not None:
        return False
    return tweet.get("truncated") in (True, "true") or (len(text) > _SHORT_TWEET and bool(CUT_SHORT.search(text)))


def _read(source: Source) -> Items:
    return read_posts(partial(_posts, long_tweets=LongTweets(source)), source)


def _recognises(record: Payload) -> bool:
    tweets = objects(field(record, "data", "statuses", "tweet") or record)
    if not tweets or field(tweets[0], *_TEXT) is None or {"chains", "pairs", "turns"} & set(tweets[0]):
        return False
    if "data" in record and (
        {"includes", "matching_rules"} & set(record) or {"author_id", "conversation_id"} & set(tweets[0])
    ):
        return True
    return bool(_OWN_FIELDS & set(tweets[0]))


FORMATS = (replace(network_format("twitter", "Twitter API or archive", _recognises, _posts), read=_read),)
