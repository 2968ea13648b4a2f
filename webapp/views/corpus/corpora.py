"""Corpora: prepare corpora with chains for training, by choosing a test set and aligning their scheme."""

from annotations.labelling.gold_counts import chain_corpora
from annotations.people.rights import Member
from webapp.components import address
from webapp.components.text import quiet
from webapp.navigation import empty_state
from webapp.views.corpus.held_out import show_test_set
from webapp.views.corpus.scheme_alignment import show_alignment


def render(member: Member) -> None:
    every = chain_corpora(member)
    if not every:
        empty_state("No document has complete gold chains yet. Label some, or import a corpus.", "Data")
        return
    quiet("Prepare corpora that have chains for training: choose a test set, or bring their labels into one scheme.")
    hint = "Each import that has documents with complete chains is a corpus."
    corpora = tuple(address.choose_many("Corpora", "corpus", every, placeholder="All", help=hint) or every)
    views = {"Test set": show_test_set, "Scheme alignment": show_alignment}
    views[address.view(views)](member, corpora)
