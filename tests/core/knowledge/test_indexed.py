import pytest

from annotations.demo import read_texts
from core.knowledge import indexed
from core.knowledge.mining import mine_domains
from core.text.parsing import parse_documents


@pytest.fixture(scope="module")
def mined():
    documents = [text.document for text in read_texts()]
    return mine_domains(documents, parse_documents(documents))["kettle"]


@pytest.mark.parametrize("common", [2, 5000])
def test_an_index_answers_as_the_mined_domain_does(mined, tmp_path, monkeypatch, common):
    monkeypatch.setattr(indexed, "COMMON_SENTENCES", common)
    indexed.write_index(mined, tmp_path / "a ?#%.db")
    with indexed.open_index(tmp_path / "a ?#%.db") as index:
        assert index.frequent_words() == mined.frequent_words()
        for mention in ("the Kettles", "Kestrel", "my new lid", "zzz", "", *dict(mined.frequent_words(5))):
            ranked = mined.rank(mention)
            assert index.rank(mention) == ranked
            assert list(map(index.examples, ranked)) == list(map(mined.examples, ranked))
