"""Posts in, root-to-leaf threads out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from core.documents import Document, Split, Turn
from core.errors import InputError
from core.formats.io import limits
from core.formats.io.decoding import storable
from core.formats.io.options import ReadOptions
from core.formats.io.problems import BadRow, Report, quote
from core.formats.typed_digests import MARKUP_DECODED, noting_typed
from core.text.cleaning import decode_markup


@dataclass(frozen=True, slots=True)
class Post:
    """`conversation` is the root's id where the source names it. A `context` post only fills in a missing parent.

    `decoded` is the text with its markup decoded, for a source in which that is not `decode_markup` of `text`.
    """

    id: str
    text: str
    author: str | None = None
    parent: str | None = None
    conversation: str | None = None
    domain: str | None = None
    genre: str | None = None
    split: Split | None = None
    context: bool = False
    decoded: str | None = None


class _Placed(NamedTuple):
    post: Post
    file: str
    line: int

    @property
    def place(self) -> str:
        return f"{self.file}, line {self.line}"


class ReplyTrees:
    """Collects posts from any number of files, in any order."""

    def __init__(self, options: ReadOptions, report: Report) -> None:
        self._options, self._report = options, report
        self._posts: dict[str, _Placed] = {}

    def __len__(self) -> int:
        return len(self._posts)

    def add(self, post: Post, file: str, line: int) -> None:
        known, placed = self._posts.get(post.id), _Placed(post, file, line)
        if known is None and not post.context and self._options.decode_markup:
            self._report.warn(MARKUP_DECODED, placed.place, _decoded(post).text != post.text)
        if known is None or (known.post.context and not post.context):
            self._posts[post.id] = placed
        elif post.context:
            return
        elif post.text == known.post.text:
            self._report.warn("Posts given twice, read once", placed.place)
        elif file != known.file:
            self._report.warn("Posts whose id has another text in an earlier file; the earlier is kept", placed.place)
        else:
            self._bad_row(placed, f"The id {quote(post.id)} is also on line {known.line}, with another text.")

    def threads(self) -> Iterator[tuple[str, int, Document]]:
        """One document per leaf, with the leaf's id, file and line."""
        parents = self._parents()
        roots, depths = self._roots_and_depths(parents)
        leaves = self._leaves(parents, depths)
        self._check_growth(leaves, parents, depths)
        conversations = {leaf: self._conversation(roots[leaf]) for leaf in leaves}
        splits = self._splits(roots)
        for leaf in leaves:
            path = [leaf]
            while path[-1] in parents:
                path.append(parents[path[-1]])
            posts = [self._posts[post].post for post in reversed(path)]
            thread = _thread(posts)
            if self._options.decode_markup:
                thread = noting_typed(_thread(list(map(_decoded, posts))), thread.text)
            conversation, placed = conversations[leaf], self._posts[leaf]
            if not thread.text:
                self._report.warn("Threads with no text, such as a picture alone", placed.place)
            yield placed.file, placed.line, replace(thread, conversation=conversation, split=splits.get(conversation))

    def _bad_row(self, placed: _Placed, message: str) -> None:
        self._report.reject(BadRow(placed.file, placed.line, message), self._options.skip_bad_rows)

    def _parents(self) -> dict[str, str]:
        parents, earlier = {}, set()
        for name, placed in self._posts.items():
            parent = placed.post.parent
            if parent in self._posts:
                parents[name] = parent
                if parent not in earlier and parent != name and not self._posts[parent].post.context:
                    self._report.warn("Replies that stand before their parent, put in order", placed.place)
            elif parent and not placed.post.context:
                self._report.warn("Replies whose parent is missing; their threads start with them", placed.place)
            earlier.add(name)
        return parents

    def _roots_and_depths(self, parents: dict[str, str]) -> tuple[dict[str, str], dict[str, int]]:
        """Breaks each cycle in `parents` at the first of its posts that is reached."""
        roots: dict[str, str] = {}
        depths: dict[str, int] = {}
        for name in self._posts:
            path: dict[str, None] = {}
            while name not in roots and name in parents and name not in path:
                path[name] = None
                name = parents[name]
            if name in path:
                self._report.warn("Cycles of replies, each cut at one post", self._posts[name].place)
                del parents[name]
            if name not in roots:
                roots[name], depths[name] = name, 1
            order = list(path)
            cut = order.index(name) if name in path else len(order)
            for post in [*reversed(order[:cut]), *reversed(order[cut + 1 :])]:
                roots[post], depths[post] = roots[parents[post]], depths[parents[post]] + 1
        return roots, depths

    def _leaves(self, parents: dict[str, str], depths: dict[str, int]) -> list[str]:
        for name, depth in depths.items():
            if depth == limits.REPLY_DEPTH + 1:
                message = f"This reply and those below it are deeper than the limit of {limits.REPLY_DEPTH:,} posts."
                self._bad_row(self._posts[name], message)
        given = [name for name, placed in self._posts.items() if not placed.post.context]
        given = [name for name in given if depths[name] <= limits.REPLY_DEPTH]
        inner = set()
        for name in given:
            while name in parents and parents[name] not in inner:
                name = parents[name]
                inner.add(name)
        return [name for name in given if name not in inner]

    def _check_growth(self, leaves: list[str], parents: dict[str, str], depths: dict[str, int]) -> None:
        # A turn costs about as much as 50 characters, however short its text.
        sizes = {name: len(placed.post.text) + 50 for name, placed in self._posts.items()}
        lengths: dict[str | None, int] = {None: 0}
        for name in sorted(depths, key=depths.__getitem__):
            lengths[name] = lengths[parents.get(name)] + sizes[name]
        total = sum(lengths[leaf] for leaf in leaves)
        if total > max(limits.THREAD_ALLOWANCE_CHARACTERS, limits.THREAD_GROWTH * sum(sizes.values())):
            deepest = self._posts[max(leaves, key=lengths.__getitem__)]
            raise InputError(
                f"{deepest.place}: the conversation branches so often, so deep down, that its threads would be more "
                f"than {limits.THREAD_GROWTH} times the size of the posts. Check the parent column, or remove it."
            )

    def _conversation(self, root: str) -> str:
        """Replies to one missing post belong together."""
        post = self._posts[root].post
        return storable(post.conversation or (post.parent if post.parent not in self._posts else None) or post.id)

    def _splits(self, roots: dict[str, str]) -> dict[str, Split]:
        splits: dict[str, Split] = {}
        for name in sorted(self._posts, key=lambda name: roots[name] != name):
            placed = self._posts[name]
            if (split := placed.post.split) and splits.setdefault(self._conversation(roots[name]), split) != split:
                self._report.warn("Replies whose split gives way to their conversation's", placed.place)
        return splits


def _decoded(post: Post) -> Post:
    text = (decode_markup(post.text) if post.decoded is None else post.decoded).strip()
    return post if text == post.text else replace(post, text=text)


def _thread(posts: list[Post]) -> Document:
    turns, at = [], 0
    spoken = [post for post in posts if post.text]
    for post in spoken:
        speaker = post.author and storable(post.author)
        turns.append(Turn(at, at + len(post.text), speaker, {"id": storable(post.id)}))
        at += len(post.text) + 1
    return Document(
        id=storable(posts[-1].id),
        text=storable("\n".join(post.text for post in spoken)),
        domain=next((storable(post.domain) for post in posts if post.domain), None),
        genre=next((post.genre for post in posts if post.genre), None),
        turns=tuple(turns),
    )
