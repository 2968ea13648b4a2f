import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.errors import InputError
from core.knowledge.affect import Affect
from core.knowledge.general import GeneralKnowledge
from core.knowledge.readers import read_affect, read_general

TRIPLES = (("kettle", "UsedFor", "boil water"), ("null", "IsA", "café word"))


def write(folder, content, name="knowledge.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def dump_row(relation, start, end, weight):
    details = json.dumps({"sources": [{"contributor": "a, b"}], "weight": weight})
    return f"/a/[/r/{relation}/,/c/{start}/,/c/{end}/]\t/r/{relation}\t/c/{start}\t/c/{end}\t{details}\n"


@pytest.mark.parametrize(
    "content",
    [
        "kettle,UsedFor,boil water\nnull,IsA,café word\n",
        "UsedFor\tkettle\tboil_water\r\nIsA\tnull\tcafé word",
        "kettle|boil water|UsedFor\n\nnull|café word|IsA\n",
        "\ufeffTail,Head,Relation,Note\nboil water,Kettle,UsedFor,ok\ncafé word,null,IsA,\n",
        "My facts\nsubject;relation;object;weight\nnull;IsA;café word;0,5\nkettle;UsedFor;boil water;1,5\n",
        ",from,link,goal,trust\n0,null,IsA,café word,2\n1,kettle,UsedFor,boil water,7\n",
        "/c/en/kettle/n\t/r/UsedFor\t/c/en/boil_water\n/c/fr/eau\t/r/IsA\t/c/en/x\n/c/en/null\t/r/IsA\t/c/en/café_word",
        "kettle\tUsedFor\tboil water\nnull\tIsA\tcafé word\n".encode("utf-16"),
    ],
)
def test_triples_are_read_as_people_save_them(tmp_path, content):
    assert read_general(write(tmp_path, content)).triples == TRIPLES


def test_a_relation_of_the_users_own_is_the_column_that_repeats(tmp_path):
    path = write(tmp_path, "has part,kettle,lid\nhas part,lamp,shade\nhas part,mug,handle\n")
    assert read_general(path).triples[1] == ("lamp", "has part", "shade")


def test_confidence_filters_a_table(tmp_path):
    path = write(tmp_path, "kettle,UsedFor,boil water,0.9\nkettle,IsA,fish,0.1\n")
    assert read_general(path, 0.5).triples == TRIPLES[:1]


def test_the_dump_gives_confident_english_facts(tmp_path):
    rows = (
        dump_row("IsA", "en/kettle/n", "en/pot", 1.0)
        + dump_row("UsedFor", "en/kettle/n/wn/artifact", "en/boil_water", 2.0)
        + dump_row("Synonym", "fr/bouilloire", "en/kettle", 9.0)
        + dump_row("FormOf", "en/kettles", "en/kettle", 9.0)
    )
    path = write(tmp_path, gzip.compress(rows.encode()), "assertions.csv.gz")
    assert read_general(path).triples == TRIPLES[:1]
    assert read_general(path, 1.0).triples == (TRIPLES[0], ("kettle", "IsA", "pot"))


@pytest.mark.parametrize(
    ("content", "minimum", "message"),
    [
        ("", None, "no triples"),
        ("kettle,pot\nlamp,light\n", None, "three columns"),
        ("a,IsA,b\nc,IsA,d\ne,IsA,\n", None, "line 3"),
        ("a,IsA,b\nc,IsA,d\ne,IsA,big,red\n", None, "line 3.*quotes"),
        ("a,IsA,b,1\nc,IsA,d,2\nx,IsA,y,2\ne,IsA,f,high\n", None, "line 4: 'high'"),
        ("a,IsA,b\n", 0.5, "no confidence column"),
        ("a,IsA,b,0.25\n", 0.5, "Lower the minimum"),
        (dump_row("IsA", "en/a", "en/b", 2) * 3 + dump_row("IsA", "en/a", "en/c", 2)[:-9], None, "line 4.*cut short"),
    ],
)
def test_bad_triples_name_the_file_and_the_cause(tmp_path, content, minimum, message):
    with pytest.raises(InputError, match=f"knowledge.csv.*{message}"):
        read_general(write(tmp_path, content), minimum)


@pytest.mark.parametrize(
    "content",
    [
        "concept\tpleasant\tmood\tpolarity\nlovely\t0.5\t#joy\t1\nnull\t-0.25\t#fear\t0\nvery_good\t1\t#joy\t1\n",
        "Lovely,0.5,1\nnull,-0.25,0\n",
        "lovely;0,5;1\nnull;-0,25;0\n",
        "2 2\nlovely 0.5 1\nnull -2.5e-1 0\n",
        ",word,x,y\n0,lovely,0.5,1\n1,null,-0.25,0\n",
        "senticnet = {}\nsenticnet['lovely'] = ['0.5', '#joy', '1']\nsenticnet['null'] = ['-0.25', '#fear', '0']\n",
    ],
)
def test_affect_is_read_as_people_save_it(tmp_path, content):
    assert read_affect(write(tmp_path, content)).vectors == {"lovely": [0.5, 1], "null": [-0.25, 0]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,mood\nlovely,joy\n", "no affect values"),
        ("a,1,2\nb,1,2\nc,1,2\nd,nan,2\n", "line 4: 'nan'"),
        ("a,1,2\nb,1,2\nc,1,2,3\n", "line 3"),
        ("#joy,0.5\n" * 5, "repeats its words"),
    ],
)
def test_bad_affect_names_the_file_and_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=f"knowledge.csv.*{message}"):
        read_affect(write(tmp_path, content))


@given(st.text('ab1.,;\t\n"/[_ ', max_size=40))
def test_any_text_is_read_or_refused_with_a_message(tmp_path, content):
    for read, kind in ((read_general, GeneralKnowledge), (read_affect, Affect)):
        try:
            found = read(write(tmp_path, content))
        except InputError:
            continue
        assert kind.from_record(json.loads(json.dumps(found.to_record()))) == found


def test_the_real_files_are_read(data):
    assert ("hockey", "ReceivesAction") in [t[:2] for t in read_general(data / "conceptnet-omcs/omcs-100k.tsv").triples]
    assert len(read_general(data / "conceptnet-omcs/conceptnet5-assertions-sample.csv").triples) == 6
    assert read_affect(data / "senticnet4/senticnet4.tsv").width == 5


@pytest.mark.parametrize(
    "top", ["#SenticNet, a lexicon\nsenticnet={}", '"""Notes, 1, 2"""\n#senticnet[\'a\'] = [\'b\']\nsenticnet = {}']
)
def test_senticnet_source_may_open_with_comments(tmp_path, top):
    rows = [
        "senticnet['glad'] = ['0.5', '0', '#joy', 'cheer']",
        'senticnet["sad"] = [-0.5, 0.25, "#grief", "gloom"]  # new',
    ]
    (tmp_path / "senticnet.py").write_text("\n".join([top, *rows]))
    (tmp_path / "plain.csv").write_text("glad,0.5,0\nsad,-0.5,0.25\n")
    assert vars(read_affect(tmp_path / "senticnet.py")) == vars(read_affect(tmp_path / "plain.csv"))
