"""A chain resolver's choices for one mention: its antecedents, with their scores."""

from collections.abc import Mapping, Sequence

import streamlit as st

from core.documents import Document, Span
from core.predictions import MentionChoice, Resolved
from webapp.components import address
from webapp.components.text import bar, heading, quiet, shortened, table
from webapp.views.analyse.examples import spans_address

_Chains = Sequence[Sequence[Span]]
_CONTEXT = 30


def choose_mention(
    document: Document, answers: Sequence[Resolved], gold: _Chains, start: Sequence[Span]
) -> Span | None:
    """Any mention of a gold or predicted chain, at first the one in `start` or else the first anaphor."""
    chains = [*gold, *(chain.mentions for resolved in answers for chain in resolved.chains)]
    spans = sorted({span for chain in chains for span in chain})
    if not spans:
        return None
    titles = {span: f"{n}. {shortened(span.of(document.text), 60)}" for n, span in enumerate(spans, 1)}
    anaphors = sorted(span for chain in chains for span in sorted(chain)[1:])
    first = next(span for span in (*start, *anaphors, *spans) if span in titles)
    options = {spans_address([span]): title for span, title in titles.items()}
    chosen = address.choose("Mention", "mention", options, spans_address([first]))
    return spans[list(options).index(chosen)]


def show_antecedents(document: Document, mention: Span, answers: Mapping[str, Resolved], gold: _Chains | None) -> None:
    entity = next((set(chain) for chain in gold or () if mention in chain), set())
    for column, (title, resolved) in zip(st.columns(len(answers), gap="large"), answers.items(), strict=True):
        with column:
            heading(f"Antecedents in {title.lower()}")
            choice = next((choice for choice in resolved.choices if choice.span == mention), None)
            if choice is None:
                quiet("The run did not take these words for a mention, so it gave them no antecedent.")
            else:
                _show_choice(document, choice, None if gold is None else entity)


def _show_choice(document: Document, choice: MentionChoice, entity: set[Span] | None) -> None:
    def verdict(is_right: bool) -> str:
        return "" if entity is None else "✓" if is_right else "✗"

    rest = max(0.0, 1 - sum(option.probability for option in choice.antecedents))
    options = [(0.0, "(no antecedent)", "", rest, verdict(min(entity or (), default=choice.span) == choice.span))]
    for span, score, probability in choice.antecedents:
        before = _words_before(document.text, span.start)
        words = shortened(span.of(document.text), 60)
        options.append((score, words, before, probability, verdict(span in (entity or ()))))
    rows = [
        (words, before, f"{score:+z.2f}", f"{probability:.3f}", bar(probability), is_right)
        for score, words, before, probability, is_right in sorted(options, key=lambda option: -option[0])
    ]
    table(["Antecedent", "Words before it", "Score", "Probability", "", "Gold"], rows)
    quiet(f"Its score as a mention is {choice.score:+z.2f}. It joins the antecedent with the highest score.")


def _words_before(text: str, end: int) -> str:
    """Starts at a whole word, where there is one."""
    if end <= _CONTEXT:
        return text[:end]
    cut = text[end - _CONTEXT : end]
    return "… " + (cut.partition(" ")[2] or cut)
