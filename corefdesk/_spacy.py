"""The spaCy component. spaCy finds it through an entry point, whenever it makes any pipeline."""

from collections.abc import Iterable, Iterator
from itertools import tee

from spacy.language import Language
from spacy.tokens import Doc

import corefdesk

# The keys of spaCy's own experimental coreference component, so that code written for it works.
_PREFIX = "coref_clusters_"


class _Component:
    """Corefdesk parses the text itself, so the component needs nothing from the rest of the pipeline."""

    def __init__(self, run: str | None, domain: str | None, singletons: bool) -> None:
        self._resolver, self._domain = corefdesk.load(run, singletons=singletons), domain

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """spaCy passes `batch_size`; the resolver chooses its own."""
        docs, to_resolve = tee(stream)
        resolutions = self._resolver.resolve_many({"text": doc.text, "domain": self._domain} for doc in to_resolve)
        for doc, resolution in zip(docs, resolutions, strict=True):
            for key in [key for key in doc.spans if key.startswith(_PREFIX)]:
                del doc.spans[key]
            for number, (chain, kind) in enumerate(zip(resolution.chains, resolution.kinds, strict=True), 1):
                spans = (
                    doc.char_span(mention.start, mention.end, kind or "", alignment_mode="expand") for mention in chain
                )
                doc.spans[f"{_PREFIX}{number}"] = [span for span in spans if span is not None]
            yield doc


@Language.factory("corefdesk", default_config={"run": None, "domain": None, "singletons": False}, assigns=["doc.spans"])
def make_component(nlp: Language, name: str, run: str | None, domain: str | None, singletons: bool) -> _Component:
    return _Component(run, domain, singletons)
