"""A plain model of labelling and gold, written from docs/gold.md and sharing no code with the product.

It knows mentions only by their exact spans, and updates its answers at every step where the product folds them later.
"""

from collections import Counter
from itertools import combinations, count

_clock = count(1)


class Person:
    def __init__(self, pairs):
        self.pairs = pairs
        self.entity, self.state, self.kinds = {}, {}, {}
        self.complete = self.edited = False
        self.changed = self.completed = 0
        self.given, self.touched, self.overtaken = {}, {}, set()
        self.yeses, self.came = set(), {}

    def linked(self, first, second):
        return self.entity.get(first) is not None and self.entity.get(first) == self.entity.get(second)

    def members(self, span):
        return {span} | {other for other in self.entity if self.linked(span, other)}

    @property
    def chains(self):
        groups = {(tuple(sorted(self.members(span))), self.kinds.get(key)) for span, key in self.entity.items() if key}
        return sorted((spans, kind) for spans, kind in groups if len(spans) > 1 or kind)

    @property
    def answers(self):
        """Each with its time."""
        answers = dict(self.given)
        for pair in self.pairs if self.edited else ():
            mention, anaphor = pair
            said = "yes" if self.linked(*pair) else "no"
            said = "unsure" if self.state.get(anaphor) == "unsure" else said
            when = max(self.touched.get(mention, 0), self.touched.get(anaphor, 0))
            if pair in self.given:
                if pair in self.overtaken and said != self.given[pair][0]:
                    answers[pair] = said, self.touched[anaphor] if self.given[pair][0] == "unsure" else when
            elif self.state.get(anaphor):
                answers[pair] = said, when
            elif self.complete:
                answers[pair] = said, max(when, self.completed)
        return answers

    def edit(self, put=(), kinds=(), complete=False):
        """`put` gives spans their entity and state."""
        if not (put or kinds or (complete and not self.complete)):
            return
        self.changed, self.edited = next(_clock), True
        for span, (key, state) in dict(put).items():
            self._move([span], key)
            self.state[span] = state
            self.yeses = {yes for yes in self.yeses if span not in yes}
        self.kinds.update(kinds)
        if complete and not self.complete:
            self.complete, self.completed = True, self.changed

    def answer(self, pair, said):
        self.changed = next(_clock)
        if said != "unsure" and self.state.get(pair[1]) == "unsure":
            self.state[pair[1]] = "passed"
        if said == "yes":
            if not self.linked(*pair):
                self._join(*pair)
            self.yeses.add(pair)
        elif self.linked(*pair):
            self.yeses.discard(pair)
            if said == "no" or not self.edited:
                self._part(*pair)
        self.given[pair] = said, self.changed
        self.overtaken.discard(pair)

    def _join(self, mention, anaphor):
        home, target, moving = self.entity.get(anaphor), self.entity.get(mention), self.members(anaphor)
        if min(moving) != anaphor and not any(anaphor in yes for yes in self.yeses):
            moving = {anaphor}
        elif home and not target:
            moving, home, target = {mention}, None, home
        elif target:
            self.kinds[target] = self.kinds.get(target) or self.kinds.get(home)
        self.came[mention, anaphor] = moving, home, self.changed
        self._move(moving if target else moving | {mention}, target or f"unnamed{self.changed}")

    def _part(self, mention, anaphor):
        came, home, when = self.came.pop((mention, anaphor), ((), None, 0))
        leaving = {span for span in came if self.touched[span] == when}
        if len(leaving & {mention, anaphor}) != 1:
            leaving, home = {anaphor}, None
        for _ in self.entity:
            leaving |= {span for yes in self.yeses if leaving.intersection(yes) for span in yes}
        if {mention, anaphor} <= leaving:
            leaving, home = {anaphor}, None
            self.yeses = {yes for yes in self.yeses if anaphor not in yes}
        self._move(leaving, home or (f"unnamed{self.changed}" if len(leaving) > 1 else None))

    def _move(self, spans, key):
        for span in spans:
            self.entity[span], self.touched[span] = key, self.changed
            for pair, (said, _) in self.given.items():
                if span == pair[1] or (span == pair[0] and said != "unsure"):
                    self.overtaken.add(pair)

    def rename(self, span, key):
        """Adopt the id that the server gave to an entity which pair answers made."""
        old = self.entity.get(span)
        if old and old.startswith("unnamed"):
            self.entity = {other: key if was == old else was for other, was in self.entity.items()}
            self.kinds[key] = self.kinds.get(old)
            self.came = {at: (spans, key if was == old else was, when) for at, (spans, was, when) in self.came.items()}


class Project:
    """One document."""

    def __init__(self, pairs, names):
        self.pairs, self.people = pairs, {name: Person(pairs) for name in names}
        self.whole, self.decisions = None, []

    def decide_pair(self, pair, label):
        self.decisions.append((pair, label, next(_clock)))

    def decide_chains(self, chains):
        self.whole = sorted(chains), next(_clock)
        linked = {pair for spans, _ in chains for pair in combinations(spans, 2)}
        self.decisions += [(pair, int(pair in linked), self.whole[1]) for pair in self.pairs]

    def confusion(self, first, second):
        answers = [self.people[name].answers for name in (first, second)]
        cells = (tuple(theirs[pair][0] for theirs in answers) for pair in answers[0].keys() & answers[1].keys())
        return Counter(cell for cell in cells if "unsure" not in cell)

    def gold(self):
        """The chains or None, each pair's label or None, and whether those labels contradict each other."""
        labels, standing, is_open, reopened = {}, set(), set(), set()
        for pair in self.pairs:
            answers = [person.answers[pair] for person in self.people.values() if pair in person.answers]
            said = {answer for answer, _ in answers}
            label, when = next(((label, when) for at, label, when in reversed(self.decisions) if at == pair), (None, 0))
            if when and all(time < when for _, time in answers):
                labels[pair] = label
                standing.add(pair)
            elif not when and said in ({"yes"}, {"no"}):
                labels[pair] = int("yes" in said)
            else:
                labels[pair] = None
                (reopened if when else is_open if said else set()).add(pair)
        chains = self._chains(standing)
        since = self.whole[1] if self.whole else 0
        later = [(pair, label) for pair, label, when in self.decisions if when > since and pair in standing]
        if chains is not None and later:
            before, after = self._holding(chains), self._holding(chains)
            for pair, label in later:
                after.answer(pair, "yes" if label else "no")
            for pair in set(self.pairs) - reopened if after.chains != chains else ():
                if before.linked(*pair) != after.linked(*pair) or pair in dict(later):
                    labels[pair] = int(after.linked(*pair))
                    is_open.discard(pair)
            chains = after.chains
        joined = Person(self.pairs)
        for pair in (pair for pair, label in labels.items() if label):
            joined.answer(pair, "yes")
        contradicts = any(label == 0 and joined.linked(*pair) for pair, label in labels.items())
        is_reopened = self.whole and any(person.changed > since for person in self.people.values())
        if chains is not None:
            held, marked = self._holding(chains), {span for spans, _ in chains for span in spans}
            opposes = any(labels[pair] == (not held.linked(*pair)) for pair in self.pairs if marked.issuperset(pair))
            chains = None if is_open or reopened or contradicts or is_reopened or opposes else chains
        return chains, labels, contradicts

    def _chains(self, standing):
        if self.whole:
            return self.whole[0]
        complete = [person for person in self.people.values() if person.complete]
        unsure = {span for person in complete for span, state in person.state.items() if state == "unsure"}
        if not complete or unsure - {anaphor for _, anaphor in standing}:
            return None
        return complete[0].chains if all(person.chains == complete[0].chains for person in complete) else None

    def _holding(self, chains):
        person = Person(self.pairs)
        put = {span: (f"e{n}", None) for n, (spans, _) in enumerate(chains) for span in spans}
        person.edit(put, {f"e{n}": kind for n, (_, kind) in enumerate(chains)}, complete=True)
        return person


def assert_export_matches(project, document):
    chains, labels, contradicts = project.gold()
    assert chains == (None if document.chains is None else sorted((c.mentions, c.kind) for c in document.chains))
    for pair in document.pairs:
        assert pair.label == labels[pair.spans] or (contradicts and pair.label is None)
    assert contradicts == any(pair.label != labels[pair.spans] for pair in document.pairs)
