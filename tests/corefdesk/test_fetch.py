"""`fetch` against a server of the test's own. Every call names it as the mirror, so nothing leaves the machine."""

import gzip
import socket

import pytest

DUMP = "conceptnet-assertions-5.7.0.csv.gz"
LISTING = "\n".join(
    [
        "# Splits",
        "## dev",
        "  * GUM_vlog_a",
        "  * GUM_reddit_b",
        "## test2",
        "  * GENTLE_poetry_c",
        "## train",
        "  * GUM_news_d",
    ]
)


def conllu(name):
    return f"# newdoc id = {name}\n# global.Entity = GRP\n1\tIt\t_\t_\t_\t_\t0\troot\t_\tEntity=(1)\n\n".encode()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def test_ontogum_comes_with_its_licence_and_splits_and_resumes(command, server, tmp_path):
    first, second = (f"coref/ontogum/conllu/{name}.conllu" for name in ("GUM_vlog_a", "GUM_news_d"))
    server.files = {"splits.md": LISTING.encode(), first: conllu("GUM_vlog_a")}
    assert "GUM_news_d.conllu answered 404" in command.error("fetch", "ontogum", "--output", tmp_path, *server.mirror)
    server.files[second] = conllu("GUM_news_d")
    said = command.ok("fetch", "ontogum", "--output", tmp_path, *server.mirror).stderr
    assert "CC BY 4.0" in said
    assert "2/2 documents" in said
    assert server.asked.count(f"/{first}") == 1
    counts = command.json("stats", tmp_path / "ontogum", "--splits", tmp_path / "ontogum-splits.csv")
    assert (counts["mentions"], list(counts["splits"]), list(counts["genres"])) == (
        2,
        ["train", "dev"],
        ["news", "vlog"],
    )


def test_conceptnet_is_kept_only_when_whole(command, server, tmp_path):
    fetch = ("fetch", "conceptnet", "--output", tmp_path, *server.mirror)
    server.files = {DUMP: b"<html>Please sign in</html>"}
    assert "login page" in command.error(*fetch)
    server.files, server.missing_bytes = {DUMP: gzip.compress(b"rows")}, 5
    assert "broke off" in command.error(*fetch)
    assert not list(tmp_path.iterdir())
    server.missing_bytes = 0
    assert "CC BY-SA 4.0" in command.ok(*fetch).stderr
    assert gzip.decompress((tmp_path / DUMP).read_bytes()) == b"rows"


def test_offline_the_message_says_what_to_do(command, tmp_path):
    with socket.socket() as deaf:  # Bound but not listening, so that the port is ours and refuses.
        deaf.bind(("127.0.0.1", 0))
        said = command.error(
            "fetch", "conceptnet", "--output", tmp_path, "--mirror", f"http://127.0.0.1:{deaf.getsockname()[1]}"
        )
    assert "Could not reach" in said
    assert "offline" in said


def test_without_a_name_the_resources_are_listed(command):
    assert command.ok("fetch").stdout.count("Licence:") == 2
    assert "ontogum, conceptnet" in command.error("fetch", "ontonotes")
