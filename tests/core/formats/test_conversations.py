import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.formats.io import limits
from core.formats.reading import Report, read_documents


def turns(documents):
    return [[(turn.speaker, turn.span.of(document.text)) for turn in document.turns] for document in documents]


def posts(*parents):
    return "id,parent,text\n" + "".join(f"{n},{parent},p{n}\n" for n, parent in enumerate(parents, 1))


def test_a_tree_is_cut_into_threads_that_share_a_conversation_and_a_split(read):
    content = "tweet_id,user,in_reply_to,text,split\n4,bo,3.0,Mine too,train\n3,ann,,It broke,test\n5,cy,3.0,Why?,\n"
    threads = read("t.csv", content)
    assert turns(threads) == [[("ann", "It broke"), ("bo", "Mine too")], [("ann", "It broke"), ("cy", "Why?")]]
    assert [(d.id, d.conversation, d.split) for d in threads] == [("4", "3", "test"), ("5", "3", "test")]


@pytest.mark.parametrize(
    ("parents", "texts", "warning"),
    [
        ((9, 9), ["p1", "p2"], "parent is missing"),
        ((2, ""), ["p2\np1"], "before their parent"),
        ((3, 1, 2), ["p1\np2\np3"], "Cycles"),
        ((1,), ["p1"], "Cycles"),
    ],
)
def test_a_damaged_tree_is_reported_and_read(read, report, parents, texts, warning):
    threads = read("t.csv", posts(*parents))
    assert [thread.text for thread in threads] == texts
    assert len({thread.conversation for thread in threads}) == 1
    assert any(warning in line and "t.csv, line 2" in line for line in report.warnings)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=8))
def test_whatever_the_parents_every_post_is_in_a_thread_under_its_parent(tmp_path_factory, parents):
    path = tmp_path_factory.getbasetemp() / "posts.csv"
    path.write_text(posts(*parents))
    paths = [[int(word[1:]) for word in thread.text.split()] for thread in read_documents(path, report=Report())]
    assert {post for path in paths for post in path} == set(range(1, len(parents) + 1))
    assert all(parents[path[at] - 1] == path[at - 1] for path in paths for at in range(1, len(path)))
    assert not any(path[-1] in other[:-1] for path in paths for other in paths)


def test_a_parent_can_be_in_another_file(save):
    paths = [
        save("a.csv", "id,parent,text\n2,1,Reply\n"),
        save("b.jsonl", [{"id": 1, "parent_id": None, "text": "Root"}]),
    ]
    assert [thread.text for thread in read_documents(paths)] == ["Root\nReply"]


def test_a_thread_may_be_as_deep_as_the_limit_and_no_deeper(read):
    content = posts(*range(limits.REPLY_DEPTH + 2))
    with pytest.raises(InputError, match=r"line 10002: .*limit of 10,000"):
        read("t.csv", content)
    assert len(read("t.csv", content, skip_bad_rows=True)[0].turns) == limits.REPLY_DEPTH


def test_threads_that_would_dwarf_their_posts_are_refused(read):
    with pytest.raises(InputError, match="200 times the size"):
        read("t.csv", posts(*range(2000), *[2000] * 2000))


V1 = [
    {"id": 11, "id_str": "10", "full_text": "Pots &amp; pans", "user": {"screen_name": "ann"}},
    {
        "id_str": "12",
        "text": "So…",
        "extended_tweet": {"full_text": "So loud"},
        "in_reply_to_status_id_str": "10",
        "user": {"screen_name": "bo"},
    },
]
ROOT = {"id": "10", "text": "Pots &amp; pans", "author_id": "1"}
REPLY = {"id": "12", "text": "So loud", "author_id": "2", "referenced_tweets": [{"type": "replied_to", "id": "10"}]}
INCLUDES = {
    "users": [{"id": "1", "username": "ann"}, {"id": "2", "username": "bo"}],
    "tweets": [ROOT, {"id": "5", "text": "Quoted"}],
}
FLAT = REPLY | {
    "author": {"username": "bo"},
    "referenced_tweets": [ROOT | {"type": "replied_to", "author": {"username": "ann"}}],
}
STATUSES = [
    {"id": "10", "content": "<p>Pots &amp; <a><span>pa</span>ns</a></p>", "account": {"acct": "ann"}},
    {"id": "12", "content": "<p>So loud</p>", "account": {"acct": "bo"}, "in_reply_to_id": "10"},
]
SKEET = {"uri": "at://a/10", "author": {"handle": "ann"}, "record": {"text": "Pots & pans"}}
ANSWER = {
    "uri": "at://b/12",
    "author": {"handle": "bo"},
    "record": {"text": "So loud", "reply": {"parent": {"uri": "at://a/10"}}},
}
LINK = {"id": "x", "title": "Pots &amp; pans", "selftext": "", "author": "ann", "subreddit": "s"}
COMMENT = {
    "id": "z",
    "body": "So loud",
    "author": "bo",
    "parent_id": "t1_y",
    "link_id": "t3_x",
    "subreddit": "s",
    "replies": "",
}
DELETED = COMMENT | {"id": "y", "body": "[deleted]", "author": "[deleted]", "parent_id": "t3_x"}


def listing(*things):
    return {"kind": "Listing", "data": {"children": [{"kind": kind, "data": data} for kind, data in things]}}


EXPORTS = {
    "Twitter v1.1": json.dumps(V1, indent=2),
    "Twitter v2 page": [{"data": [REPLY], "includes": INCLUDES}],
    "Twitter v2 stream, cut short": json.dumps({"data": REPLY, "includes": INCLUDES}) + '\n{"data": {"id"',
    "Twitter v2 flattened": [FLAT],
    "Mastodon context": [{"ancestors": STATUSES[:1], "descendants": STATUSES[1:]}],
    "Mastodon statuses": json.dumps(STATUSES),
    "Bluesky thread": [{"thread": {"post": SKEET, "replies": [{"post": ANSWER}, {"notFound": True}]}}],
    "Bluesky thread from below": [{"thread": {"post": ANSWER, "parent": {"post": SKEET}}}],
    "Bluesky feed": [{"feed": [{"post": ANSWER, "reply": {"root": SKEET, "parent": SKEET}}]}],
    "Reddit listings": json.dumps(
        [listing(("t3", LINK)), listing(("t1", DELETED | {"replies": listing(("t1", COMMENT))}), ("more", {}))]
    ),
    "Reddit dump": [COMMENT, DELETED, LINK],
}


@pytest.mark.parametrize("export", EXPORTS)
def test_every_network_gives_the_same_thread(read, export):
    assert turns(read("export", EXPORTS[export])) == [[("ann", "Pots & pans"), ("bo", "So loud")]]


def test_a_twitter_archive_is_read_without_its_private_messages(save):
    tweets = [
        {"tweet": {"id_str": "1", "full_text": "One"}},
        {"tweet": {"id_str": "2", "full_text": "Two", "in_reply_to_status_id": "1"}},
    ]
    save("archive/data/direct-messages.js", 'window.YTD.direct_messages.part0 = [{"text": "Private"}]')
    path = save("archive/data/tweets.js", f"window.YTD.tweets.part0 = {json.dumps(tweets, indent=2)}")
    assert turns(read_documents(path.parents[1])) == [[("archive owner", "One"), ("archive owner", "Two")]]
