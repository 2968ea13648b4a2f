"""What every format that is both written and read must keep. A new format is picked up from the registry."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.documents import Adjudication, Chain, ChainAdjudication, ChainJudgement, Document, Judgement, Pair, Span, Turn
from core.errors import InputError
from core.formats.native import from_record, to_record
from core.formats.reading import ReadOptions, all_formats, read_documents
from core.formats.span_transfer import align_response
from core.formats.writing import writable_formats, write_documents

FORMATS = writable_formats()
WITH_CHAINS = [found for found in FORMATS if "chains" in found.holds]
WORDS = (
    "lamp It 🔋 👩‍👩‍👧 cafe\u0301 #NewLamp @ann 8) (1) _ | - * =1+1 '= null \" , ; \\ \\t [2] -> # . don't \u200b <b> "
    "$20 3.0 שלום \ufeff"
)
GAPS = [" ", " ", " ", "  ", "\r\n", "\n", "\n\n", "\r", "\t", "\u00a0", "\u2028", "\x85", "\x1c"]
NAMES = st.sampled_from(["r1", "007", "a b", "#1", "=x", "é/ü_2", "nw/wsj/00/wsj_0001_3", "(a); part 2", "null"])


def each(formats):
    return pytest.mark.parametrize("found", formats, ids=lambda found: found.name)


@st.composite
def documents(draw):
    text, words = draw(st.sampled_from(["", "", " "])), []
    for word in draw(st.lists(st.sampled_from(WORDS.split()), min_size=2, max_size=14)):
        words.append(Span(len(text), len(text) + len(word)))
        text += word + draw(st.sampled_from(GAPS))
    text = text[: words[-1].end] if draw(st.booleans()) else text
    places = st.integers(0, len(words) - 1)
    spans = st.tuples(places, places).map(lambda ends: Span(words[min(ends)].start, words[max(ends)].end))
    chains = [[], [], []]
    for span in draw(st.lists(spans, unique=True, max_size=7)):
        chain = draw(st.sampled_from(chains))
        if all(span.contains(other) or other.contains(span) or not span.overlaps(other) for other in chain):
            chain.append(span)
    kinds = st.sampled_from([None, "object", "a-b (c)|d"])
    pairs = st.builds(Pair, spans, spans, st.sampled_from([0, 1, None]), st.none() | st.floats(0, 1))
    answers, people = st.sampled_from(["yes", "no", "unsure"]), st.sampled_from(["ann", "@bo"])
    judgements = st.builds(
        Judgement, people, spans, spans, answers, st.sampled_from(["", "=why,\r\nso"]), st.booleans()
    )
    cut = draw(st.integers(0, len(words) - 1))
    turns = (
        (Turn(words[0].start, words[cut - 1].end, "ann"), Turn(words[cut].start, words[-1].end, "bo")) if cut else ()
    )
    return Document(
        draw(NAMES),
        text,
        domain=draw(st.sampled_from([None, "lamp"])),
        split=draw(st.sampled_from([None, "dev"])),
        turns=turns,
        tokens=draw(st.sampled_from([None, tuple(words)])),
        chains=tuple(Chain(tuple(sorted(chain)), draw(kinds)) for chain in chains if chain),
        pairs=tuple(draw(st.lists(pairs, min_size=1, max_size=3))),
        judgements=tuple(draw(st.lists(judgements, min_size=1, max_size=3))),
    )


@pytest.fixture(scope="module")
def round_trip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("round-trips")

    def round_trip(found, *written, ending=""):
        path = folder / f"out{found.extension}{ending}"
        left_out = write_documents(written, path)
        return list(read_documents([path])), " ".join(left_out)

    return round_trip


@each(FORMATS)
@settings(max_examples=50)
@given(document=documents())
def test_a_format_keeps_what_it_holds(found, round_trip, document):
    (back,), left_out = round_trip(found, document)
    assert back.id == document.id
    assert back.text == document.text or "spac" in left_out
    for name in ("domain", "split", "judgements"):
        assert getattr(back, name) == getattr(document, name) or name not in found.holds
    if "pairs" in found.holds:
        keep = "probability" in found.holds
        assert back.pairs == tuple(pair if keep else replace(pair, probability=None) for pair in document.pairs)
    if "chains" in found.holds:
        chains = align_response(document, back).chains
        assert {(chain.mentions, chain.kind) for chain in chains} == {
            (chain.mentions, chain.kind if "kind" in found.holds else None) for chain in document.chains
        }
    if "turns" in found.holds and "inside a mention" not in left_out:
        assert [turn.speaker for turn in back.turns] == [turn.speaker for turn in document.turns]


@each([found for found in FORMATS if found.name in ("native", "corefud", "pairs", "judgements", "predictions")])
@given(document=documents())
def test_the_text_comes_back_character_for_character(found, round_trip, document):
    assert round_trip(found, document)[0][0].text == document.text


@given(documents(), st.dictionaries(st.sampled_from(["x", "stars"]), st.none() | st.text() | st.lists(st.integers())))
def test_a_record_loses_nothing(document, extra):
    extra = {name: value.replace("\0", "") if isinstance(value, str) else value for name, value in extra.items()}
    first, last = document.pairs[0].spans
    document = replace(
        document,
        extra=extra,
        singletons=False,
        conversation="c",
        sentences=(first,),
        turns=tuple(replace(turn, extra=extra) for turn in document.turns),
        chains=tuple(replace(chain, extra=extra) for chain in document.chains),
        pairs=tuple(replace(pair, extra=extra) for pair in document.pairs),
        judgements=(Judgement("ann", first, last, "no", "n", True, "2026-01-02T03:04:05", "implied", True),),
        adjudications=(Adjudication("cy", first, last, 0, "", "2026-01-03"),),
        chain_judgements=(ChainJudgement("ann", document.chains, finished=False, hinted=True, check=True),),
        chain_adjudications=(ChainAdjudication("cy", (), "none here"),),
    )
    assert from_record(json.loads(json.dumps(to_record(document)))) == document


MUG = Document(
    "mug",
    "🔋🔋 Nice mug.\r\nIt leaks.",
    chains=(Chain((Span(3, 11), Span(14, 16))),),
    pairs=(Pair(Span(3, 11), Span(14, 16), 1),),
    judgements=(Judgement("ann", Span(3, 11), Span(14, 16), "yes"),),
)


@each(FORMATS)
def test_emoji_and_crlf_do_not_shift_a_span(found, round_trip):
    back, _ = round_trip(found, MUG, replace(MUG, id="two"))
    assert [document.id for document in back] == ["mug", "two"]
    spans = back[1].pairs[0].spans if back[1].pairs else back[1].chains[0].mentions
    assert [span.of(back[1].text) for span in spans] == ["Nice mug", "It"]


@each(WITH_CHAINS)
def test_a_mention_inside_a_word_is_kept(found, round_trip):
    document = Document("d", "#NewLampDay is its day", chains=(Chain((Span(4, 8), Span(15, 18))),))
    (back,), _ = round_trip(found, document)
    assert [mention.of(back.text) for mention in back.chains[0].mentions] == ["Lamp", "its"]


@each(WITH_CHAINS)
def test_crossing_mentions_are_kept_or_reported(found, round_trip):
    document = Document("d", "the old kettle itself", chains=(Chain((Span(0, 14), Span(4, 21))),))
    (back,), left_out = round_trip(found, document)
    bracketed = found.name in ("conll2012", "corefud")
    assert back.chains[0].mentions == document.chains[0].mentions[: 1 if bracketed else 2]
    assert ("Mentions that cross another of the same chain: 1 (d)" in left_out) == bracketed


@each(WITH_CHAINS)
def test_unlabelled_stays_unlabelled_or_is_reported(found, round_trip):
    (unlabelled, empty), left_out = round_trip(found, Document("a", "Great!"), Document("b", "Fine.", chains=()))
    assert empty.chains == ()
    assert unlabelled.chains is None or "unlabelled" in left_out


@each(FORMATS)
def test_what_is_not_held_is_named(found, round_trip):
    _, left_out = round_trip(found, MUG)
    for name, words in (("pairs", "Pairs: 1"), ("chains", "Chains: 1"), ("judgements", "judgements: 1")):
        assert (words in left_out) == (name not in found.holds)


@each(FORMATS)
def test_the_content_tells_the_format(found, tmp_path):
    write_documents([MUG], tmp_path / "data.gz", found.name)
    assert [document.id for document in read_documents(tmp_path / "data.gz")] == ["mug"]


@each(FORMATS)
@settings(max_examples=40)
@given(data=st.data())
def test_a_damaged_file_gives_documents_or_a_message(found, tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / f"damaged-{found.name}"
    write_documents([MUG], path, found.name)
    content = bytearray(path.read_bytes())
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(content)))
        noise = st.sampled_from([b"", b"\t", b"\n", b'"', b"(", b")", b"-", b"9", b"\xff", b"\0", b"[", b"|", b"\r"])
        content[at : at + data.draw(st.integers(0, 12))] = data.draw(noise)
    path.write_bytes(content)
    assert_valid_or_refused(path, ReadOptions())


KEYS = (
    "text id chains mentions pairs turns sentences speakers clusters annotators data tweet id_str includes users "
    "referenced_tweets descendants content account thread post uri record kind children body parent_id subtoken_map "
    "tokens format_version"
)
JSON = st.recursive(
    st.sampled_from([None, True, 0, 1, -1, 1.5, "", "a b", "at://x", "\ud83d", "Listing"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4),
    max_leaves=8,
)


@settings(max_examples=40)
@given(st.dictionaries(st.sampled_from(KEYS.split()), JSON, min_size=1, max_size=6))
def test_any_json_gives_documents_or_a_message(tmp_path_factory, record):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps(record))
    for name in (None, *(found.name for found in all_formats())):
        assert_valid_or_refused(path, ReadOptions(format=name))


def assert_valid_or_refused(path, options):
    try:
        read = list(read_documents(path, options))
    except InputError as error:
        assert path.name in str(error)
        str(error).encode()
    else:
        assert [from_record(to_record(document)) for document in read] == read
