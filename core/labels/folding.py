"""Folding one person's operations into their labelling. The latest wins, in whichever mode it came.

- An edit says where mentions belong. The answers about them follow.
- A "yes" moves the anaphor into the mention's entity. The anaphor's own entity comes too if the anaphor opened it, or
  was linked by another "yes". A "no" takes the anaphor out, or takes back what a "yes" to the same pair did.
- Pair answers alone change no other answer, even where they contradict each other, and leave the other pairs open.
- Whole chains, as format 1 stored them and files hold them, replace the mentions. They come with their own answers.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from core.documents import Answer, ChainJudgement, Judgement, Span, Spans
from core.labels.labelling import Edit, Labelling, Mention, Operation
from core.labels.partition import HeadFinder, Partition, no_heads


class _Moment(NamedTuple):
    """`step` counts the operations."""

    step: int = 0
    time: str | None = None


class _Move(NamedTuple):
    """What a "yes" moved, from which entity, and when."""

    spans: set[Span]
    home: str | None
    step: int


def fold(operations: Iterable[Operation], pairs: Iterable[Spans], head: HeadFinder = no_heads) -> Labelling:
    """`operations` are one person's, oldest first, and `pairs` the document's."""
    folding = Folding(head)
    for operation in operations:
        folding.add(operation)
    return folding.labelling(pairs)


class Folding:
    """A fold in progress. Its memory depends on the document, and not on the number of operations."""

    def __init__(self, head: HeadFinder = no_heads) -> None:
        self._head = head
        self._now = _Moment()
        self._given: dict[Spans, tuple[int, Judgement]] = {}
        self._annotator, self._note, self._check = "", "", False
        self._hinted, self._sources = False, dict[str, None]()
        self._changed: str | None = None
        self._completed: _Moment | None = None
        self._edited = False
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._first_step = self._now.step
        self._partition = Partition(self._head)
        self._dropped: set[Span] = set()
        self._moved: dict[Span, _Moment] = {}
        self._said_same: defaultdict[Span, set[Span]] = defaultdict(set)
        self._moves: dict[Spans, _Move] = {}
        # Whether the labelling holds more than its answers and its last whole chains say.
        self.has_moved_on = False
        self._answers_follow = False

    def add(self, operation: Operation) -> None:
        self._now = _Moment(self._now.step + 1, operation.time)
        self._annotator, self._check = operation.annotator, operation.check
        changes_labels = True
        if isinstance(operation, Judgement):
            self._answer(operation)
        elif isinstance(operation, ChainJudgement):
            changes_labels = bool(operation.chains or operation.finished or self._partition.mentions)
            self._replace(operation)
        else:
            changes_labels = self._edit(operation)
        if changes_labels:
            self._changed = operation.time
            self._hinted |= operation.hinted
            self._sources |= dict.fromkeys(operation.suggested_by)

    def labelling(self, pairs: Iterable[Spans]) -> Labelling:
        answers = {spans: said for spans, (_, said) in self._given.items()}
        if self._answers_follow:
            answers |= self._following_answers(pairs)
        return Labelling(
            self._annotator,
            dict(self._partition.mentions),
            self._partition.entities,
            frozenset(self._dropped),
            answers,
            complete=self._completed is not None,
            edited=self._edited,
            note=self._note,
            changed=self._changed,
            hinted=self._hinted,
            suggested_by=tuple(self._sources),
            check=self._check,
        )

    def _replace(self, whole: ChainJudgement) -> None:
        self._start_afresh()
        mentions, numbers = {}, dict[str, int]()
        for chain in sorted(whole.chains, key=lambda chain: min(chain.mentions, default=(0, 0))):
            key = None
            if len(chain.mentions) > 1 or chain.kind or chain.extra:
                key = f"s{len(numbers)}"
                numbers[key] = len(numbers) + 1
                self._partition.describe(key, chain.kind, chain.extra)
            mentions.update(dict.fromkeys(chain.mentions, Mention(key)))
        mentions.update({span: mentions.get(span, Mention())._replace(state="unsure") for span in whole.unsure})
        self._partition.put(mentions, numbers)
        self._edited, self._note = True, whole.note or self._note
        self._completed = self._now if whole.finished else None

    def _edit(self, edit: Edit) -> bool:
        """Returns whether it changed a label, which a note does not."""
        self.has_moved_on = True
        if edit.note is not None:
            self._note = edit.note
        flips = edit.complete is not None and edit.complete != (self._completed is not None)
        if flips:
            self._completed = self._now if edit.complete else None
        if not (flips or edit.put or edit.drop or edit.restore or edit.kinds):
            return False
        self._edited = self._answers_follow = True
        self._remove((*edit.drop, *edit.restore))
        self._dropped.update(edit.drop)
        self._dropped.difference_update(edit.restore)
        for span in edit.put:
            self._forget_answers_about(span)
        self._put(edit.put, edit.numbers)
        for key, kind in edit.kinds.items():
            self._partition.describe(key, kind)
        return True

    def _answer(self, said: Judgement) -> None:
        spans = said.mention, said.anaphor
        if not said.hinted and spans in self._given and self._given[spans][1].hinted:
            said = replace(said, hinted=True)  # A hint once seen cannot be unseen.
        self._given[spans] = self._now.step, said
        if self._completed is not None:
            self.has_moved_on = self._answers_follow = True
        mention, anaphor = map(self._partition.known_as, spans) if self._edited else spans
        if said.answer != "unsure" and self._state_of(anaphor) == "unsure":
            self._partition.put({anaphor: Mention(self._partition.entity_of(anaphor), "passed")}, {})
        if mention == anaphor:
            return
        if said.answer == "yes":
            self._join(mention, anaphor)
        elif self._partition.are_linked(mention, anaphor):
            self._said_same[mention].discard(anaphor)
            self._said_same[anaphor].discard(mention)
            if said.answer == "no" or not self._edited:
                self._separate(mention, anaphor)

    def _join(self, mention: Span, anaphor: Span) -> None:
        partition = self._partition
        if not partition.are_linked(mention, anaphor):
            home, target = partition.entity_of(anaphor), partition.entity_of(mention)
            moving = partition.with_its_entity(anaphor)
            if anaphor != min(moving) and not self._said_same[anaphor]:
                moving = {anaphor}
            elif target is None and home is not None:
                moving, home, target = {mention}, None, home
            elif target is not None and not partition.kind_of(target):
                partition.describe(target, partition.kind_of(home))
            self._moves[mention, anaphor] = _Move(moving, home, self._now.step)
            self._move(moving if target else {mention, *moving}, target or self._new_entity())
        self._said_same[mention].add(anaphor)
        self._said_same[anaphor].add(mention)

    def _separate(self, mention: Span, anaphor: Span) -> None:
        leaving, home = {anaphor}, None
        if move := self._moves.pop((mention, anaphor), None):
            unmoved = {span for span in move.spans if self._moved[span].step == move.step}
            if (mention in unmoved) != (anaphor in unmoved):
                leaving, home = unmoved, move.home
        waiting = list(leaving)
        while waiting:
            joined = self._said_same[waiting.pop()] - leaving
            leaving |= joined
            waiting += joined
        if {mention, anaphor} <= leaving:
            leaving, home = {anaphor}, None
            self._forget_answers_about(anaphor)
        self._move(leaving, home or (self._new_entity() if len(leaving) > 1 else None))

    def _new_entity(self) -> str:
        """Later edits name it, so its id must come out the same in every fold."""
        return f"p{self._now.step - self._first_step}"

    def _state_of(self, span: Span) -> str | None:
        return self._partition.mentions.get(span, Mention()).state

    def _move(self, spans: Iterable[Span], key: str | None) -> None:
        before = {span: self._partition.mentions.get(span, Mention()).state for span in sorted(spans)}
        self._put({at: Mention(key, "passed" if state == "not_referring" else state) for at, state in before.items()})

    def _put(self, mentions: Mapping[Span, Mention], numbers: Mapping[str, int] | None = None) -> None:
        for span in mentions.keys() - self._partition.mentions.keys():
            self._remove(self._partition.crossed_by(span) - mentions.keys())
        self._partition.put(mentions, numbers or {})
        self._dropped.difference_update(mentions)
        self._moved.update(dict.fromkeys(mentions, self._now))

    def _remove(self, spans: Iterable[Span]) -> None:
        for span in spans:
            self._partition.remove([span])
            self._forget_answers_about(span)
            self._moved[span] = self._now

    def _forget_answers_about(self, span: Span) -> None:
        for other in self._said_same.pop(span, ()):
            self._said_same[other].discard(span)

    def _following_answers(self, pairs: Iterable[Spans]) -> dict[Spans, Judgement]:
        """For the pairs that the chains have settled, or have changed since they were answered."""
        moved = {self._word(span): moment for span, moment in sorted(self._moved.items(), key=lambda m: m[1].step)}
        answers = {}
        for spans in pairs:
            mention, anaphor = map(self._partition.known_as, spans)
            moments = [moved.get(self._word(span), _Moment()) for span in spans]
            step, given = self._given.get(spans, (0, None))
            if given is None and not self._state_of(anaphor) and anaphor not in self._dropped:
                if self._completed is None:
                    continue
                moments.append(self._completed)
            # A doubt is about the anaphor, and stays until that is settled.
            since = moments[1] if given and given.answer == "unsure" else max(moments, key=lambda moment: moment.step)
            answer: Answer = "yes" if self._partition.are_linked(mention, anaphor) else "no"
            if self._state_of(anaphor) == "unsure":
                answer = "unsure"
            if given is None or (since.step > step and given.answer != answer):
                answers[spans] = Judgement(
                    self._annotator,
                    *spans,
                    answer,
                    note=given.note if given else "",
                    hinted=self._hinted,
                    time=since.time or self._changed,
                    basis="chains",
                    check=self._check,
                    suggested_by=tuple(self._sources),
                )
        return answers

    def _word(self, span: Span) -> Hashable:
        head = self._partition.head(span)
        return span if head is None else head
