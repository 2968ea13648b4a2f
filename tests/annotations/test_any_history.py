"""Whatever people do, in whichever mode and tab, the screen, agreement and the export equal a plain model's."""

from collections import defaultdict
from itertools import combinations, count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from annotations.labelling import adjudication
from annotations.labelling.adjudication import OutdatedError
from annotations.labelling.agreement import agreement_report
from core.documents import Span
from core.labels.histories import fold_histories, operations_of
from tests.annotations.test_labellings import exported
from tests.labelling_model import Project, assert_export_matches
from tests.projects import colleague, new_project, send, take

TEXT = "Lamps glow. Cords bend. They break. Bulbs burn."
SPANS = [Span(0, 5), Span(12, 17), Span(24, 28), Span(36, 41)]
PAIRS = list(combinations(SPANS, 2))
RECORD = {"id": "d", "text": TEXT, "pairs": [{"mention": mention, "anaphor": anaphor} for mention, anaphor in PAIRS]}
NAMES = ("ann", "ben")
people, mentions, pairs = map(st.sampled_from, (NAMES, SPANS, PAIRS))
# Whether it comes from a second tab, which shows the labelling as it was when that tab last looked.
stale = st.sampled_from([False, False, True])
partitions = st.lists(st.integers(0, 2), min_size=len(SPANS), max_size=len(SPANS))
_numbers = count()


def grouped(numbers):
    groups = defaultdict(list)
    for span, number in zip(SPANS, numbers, strict=True):
        groups[number].append(span)
    return [tuple(spans) for spans in groups.values() if len(spans) > 1]


class History(RuleBasedStateMachine):
    def __init__(self, workspace):
        super().__init__()
        self.admin = new_project(workspace, [RECORD], f"Project {next(_numbers)}")
        self.members = {name: colleague(self.admin, name) for name in NAMES}
        tasks = {name: take(member) for name, member in self.members.items()}
        self.document = tasks["ann"]["id"]
        self.pair_ids = {(Span(*p["mention"]), Span(*p["anaphor"])): p["id"] for p in tasks["ann"]["pairs"]}
        self.screens = {name: task["labelling"] for name, task in tasks.items()}
        self.old_screens, self.sent = dict(self.screens), []
        self.model, self.old_case = Project(PAIRS, NAMES), self.case()

    def case(self):
        return adjudication.cases(self.admin, [self.document])[0]

    def send(self, name, is_stale, **fields):
        after = (self.old_screens if is_stale else self.screens)[name]["after"]
        operation = {"id": f"h{next(_numbers)}", "document": self.document, "after": after, **fields}
        reply = send(self.members[name], operation, labellings=[self.document])
        assert (reply["refused"], bool(reply["stale"])) == ({}, after != self.screens[name]["after"])
        self.sent.append((name, operation))
        self.screens[name] = reply["labellings"][self.document]
        for mention in self.screens[name]["mentions"]:
            self.model.people[name].rename(Span(*mention["span"]), mention["entity"])

    def edit(self, name, is_stale, put=(), kinds=(), complete=None):
        self.model.people[name].edit(put, kinds, bool(complete))
        placed = [{"span": span, "entity": key, "state": state} for span, (key, state) in dict(put).items()]
        entities = {key: {"kind": kind} for key, kind in dict(kinds).items()}
        self.send(name, is_stale, type="edit", put=placed, entities=entities, complete=complete)

    def entity_on_screen(self, name, is_stale, span):
        screen = (self.old_screens if is_stale else self.screens)[name]
        return next((mention["entity"] for mention in screen["mentions"] if mention["span"] == list(span)), None)

    @rule(name=people, is_stale=stale, pair=pairs, answer=st.sampled_from(["yes", "no", "yes", "no", "unsure"]))
    def by_pair(self, name, is_stale, pair, answer):
        self.model.people[name].answer(pair, answer)
        self.send(name, is_stale, type="answer", pair=self.pair_ids[pair], answer=answer)

    @rule(name=people, is_stale=stale, pair=pairs, choice=st.sampled_from(["link", "link", "new", "unsure"]))
    def by_anaphor(self, name, is_stale, pair, choice):
        mention, anaphor = pair
        put = {anaphor: (None, "passed" if choice == "new" else "unsure")}
        if choice == "link":
            key = self.entity_on_screen(name, is_stale, mention)
            put = {anaphor: (key, "passed")} if key else dict.fromkeys(pair, (f"e{next(_numbers)}", "passed"))
        self.edit(name, is_stale, put, complete=anaphor == SPANS[-1] or None)

    @rule(names=st.sampled_from([NAMES, NAMES[:1], NAMES[1:]]), numbers=partitions, finishes=st.booleans())
    def by_document(self, names, numbers, finishes):
        keys = {span: f"e{next(_numbers)}" for span in SPANS}
        put = dict.fromkeys(SPANS, (None, "passed"))
        put |= {span: (keys[spans[0]], "passed") for spans in grouped(numbers) for span in spans}
        for name in names:
            self.edit(name, False, put, complete=finishes or None)

    @rule(name=people, is_stale=stale, span=mentions, kind=st.sampled_from(["object", None]))
    def give_kind(self, name, is_stale, span, kind):
        if key := self.entity_on_screen(name, is_stale, span):
            self.edit(name, is_stale, kinds={key: kind})

    @rule(name=people)
    def reload_second_tab(self, name):
        self.old_screens[name], self.old_case = self.screens[name], self.case()

    @precondition(lambda self: self.sent)
    @rule(data=st.data())
    def resend(self, data):
        name, operation = data.draw(st.sampled_from(self.sent))
        reply = send(self.members[name], operation, labellings=[self.document])
        assert reply["labellings"][self.document] == self.screens[name]

    def decide(self, is_stale, decide, record):
        before = self.case().document
        try:
            decide(self.old_case if is_stale else self.case())
        except OutdatedError:
            assert is_stale
            assert self.case().document == before
        else:
            record()

    @rule(is_stale=stale, pair=pairs, label=st.integers(0, 1))
    def decide_pair(self, is_stale, pair, label):
        self.decide(
            is_stale,
            lambda case: adjudication.decide_pair(self.admin, case, pair, label, f"Reason {next(_numbers)}"),
            lambda: self.model.decide_pair(pair, label),
        )

    @rule(is_stale=stale, numbers=partitions)
    def decide_chains(self, is_stale, numbers):
        chains = grouped(numbers)
        self.decide(
            is_stale,
            lambda case: adjudication.decide_chains(self.admin, case, [*map(list, chains)], f"Reason {next(_numbers)}"),
            lambda: self.model.decide_chains([(spans, None) for spans in chains]),
        )

    @invariant()
    def screens_match(self):
        for name, screen in self.screens.items():
            person, members = self.model.people[name], defaultdict(list)
            for mention in (mention for mention in screen["mentions"] if mention["entity"]):
                members[mention["entity"]].append(Span(*mention["span"]))
            chains = ((tuple(spans), screen["entities"][key]["kind"]) for key, spans in members.items())
            assert sorted(chain for chain in chains if len(chain[0]) > 1 or chain[1]) == person.chains
            assert screen["complete"] == person.complete
            shown = {key: said["answer"] for key, said in screen["answers"].items()}
            assert shown == {self.pair_ids[pair]: said for pair, (said, _) in person.answers.items()}

    @invariant()
    def agreement_and_export_match(self):
        kappa = agreement_report(self.admin).overall.pairs.get(NAMES)
        assert (kappa.confusion if kappa else {}) == self.model.confusion(*NAMES)
        (document,) = exported(self.admin, judgements=True, unlabelled=True)
        assert_export_matches(self.model, document)
        _, labellings = fold_histories(document, operations_of(document))
        for name, labelling in labellings.items():
            person = self.model.people[name]
            assert [(chain.mentions, chain.kind) for chain in labelling.chains] == person.chains
            assert {at: said.answer for at, said in labelling.answers.items()} == {
                at: said for at, (said, _) in person.answers.items()
            }


def test_any_history_gives_the_models_screens_agreement_and_export(workspace):
    examples = 8 if workspace.is_sqlite else 2
    run_state_machine_as_test(
        lambda: History(workspace), settings=settings(max_examples=examples, stateful_step_count=25)
    )
