"""Running the examples in the docs."""

import doctest

from tests.conftest import ROOT


def doc_section(page, title):
    return (ROOT / "docs" / page).read_text().split(f"\n## {title}\n")[1].split("\n## ")[0]


def run_examples(page, title):
    examples = doctest.DocTestParser().get_doctest(doc_section(page, title), {}, title, page, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(examples)
    assert attempted
    assert not failed
