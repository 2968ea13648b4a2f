import json

import pytest

from core.errors import InputError
from core.knowledge.curation import Edit
from core.knowledge.lookup import FILE_NAME, Knowledge, bundle_knowledge
from core.knowledge.ranking import Cutoff
from core.knowledge.ties import Tie

MINED = Knowledge(
    ["kitchen"],
    mined={"kitchen": {"kestrel": [("hinge", 4.0), ("steel lid", 1.0)]}},
    kinds={"kitchen": {"kestrel": ["kettle"]}},
    general={"kestrel": [("bird of prey", False)]},
)


def test_ties_go_by_head_words():
    assert MINED.ties("kitchen", "Kestrels") == {
        "hinge": Tie(association=1),
        "lid": Tie(association=0.25),
        "kettle": Tie(kind_of=True, association=1),
        "bird": Tie(general=True),
    }


def test_a_stated_kind_needs_no_mining_and_is_saved(tmp_path):
    bundle_knowledge({}, curation=[Edit("alarm", "Moonbeam", "alarm clock", "kind")]).save(tmp_path)
    knowledge = Knowledge.load(tmp_path)
    assert knowledge.ties("alarm", "moonbeam") == {"clock": Tie(kind_of=True, association=1, by_user=True)}
    assert (knowledge.stated_kinds("alarm"), knowledge.stated_kinds("camera")) == ({"moonbeam": ["clock"]}, {})


def test_finished_knowledge_follows_later_edits():
    edits = [Edit("kitchen", "Kestrel", "kettle", "block"), Edit("kitchen", "Kestrel", "steel lid", "pin")]
    ties = MINED.with_edits_of(bundle_knowledge({}, curation=edits)).ties("kitchen", "kestrel")
    assert ("kettle" in ties, ties["lid"]) == (False, Tie(association=1, by_user=True))


def test_knowledge_without_stated_kinds_is_stored_as_format_1_was(tmp_path):
    MINED.save(tmp_path)
    assert "stated" not in json.loads((tmp_path / FILE_NAME).read_bytes())
    assert Knowledge.load(tmp_path).version == MINED.version


@pytest.mark.parametrize(
    ("given", "named", "message"),
    [((), {"top_k": "many"}, "top k is 'many'"), ((3, 0), {}, "minimum count is 0"), ((), {"rho": 5}, "rho is 5")],
)
def test_a_wrong_cutoff_is_named(given, named, message):
    with pytest.raises(InputError, match=message):
        Cutoff(*given, **named)
