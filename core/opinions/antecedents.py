"""For a mention that says little itself, the noun phrase of its chain that says what it is."""

from typing import NamedTuple

from core.documents import Document, Span
from core.opinions.clauses import is_placeholder
from core.opinions.products import is_vague
from core.text.mention_traits import Form, Traits, describe
from core.text.parses import Parse


class Link(NamedTuple):
    anaphor: Span
    antecedent: Traits


def find_antecedents(document: Document, parse: Parse) -> dict[int, Link]:
    """By the anaphor's head token: the nearest earlier telling mention, else the nearest that is not a pronoun."""
    links = {}
    for chain in document.chains or ():
        earlier: list[Traits] = []
        for mention in (describe(document, parse, span) for span in sorted(chain.mentions)):
            if mention.head >= 0 and not _is_telling(mention) and not is_placeholder(parse, mention.head):
                fitting = (other for other in reversed(earlier) if _fits(other, mention))
                nearest = next(fitting, None)
                if nearest is not None:
                    telling = nearest if _is_telling(nearest) else next(filter(_is_telling, fitting), nearest)
                    links[mention.head] = Link(mention.span, telling)
            if mention.form is not Form.PRONOUN and mention.head >= 0:
                earlier.append(mention)
    return links


def _fits(antecedent: Traits, anaphor: Traits) -> bool:
    """A wrong link in a chain must not make a person of an "it"."""
    is_person = antecedent.human and not antecedent.group
    return antecedent.span.end <= anaphor.span.start and not (is_person and anaphor.key in ("it", "its"))


def _is_telling(mention: Traits) -> bool:
    return not mention.is_vague and not is_vague(mention.key)
