import pytest

CLEAN = "item,annotator,label\n" + "".join(
    f"{item},{name},{label}\n"
    for name, labels in (("ann", "110011"), ("ben", "1000"))
    for item, label in enumerate(labels)
)


def measure(command, tmp_path, content):
    path = tmp_path / "labels.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return command.json("agreement", path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        ("Our labels\r\n\r\n" + CLEAN.title().replace(",", ";").replace("\n", "\r\n")).encode("utf-16"),
        CLEAN.replace("ann,1", "ann,Yes").replace("ben,0", "ben,FALSE") + "4,ben,unsure\n5,ben,\n",
        CLEAN.replace("1,ann", "1,ａｎｎ"),
        CLEAN.replace("label\n", "label\n0,ben,0\n"),
    ],
)
def test_kappa_is_the_same_however_the_table_was_saved(command, tmp_path, content):
    (pair,) = measure(command, tmp_path, content)["pairs"]
    assert ([name.lower() for name in pair["annotators"]], pair["n"], pair["kappa"]) == (["ann", "ben"], 4, 0.5)


def test_an_undefined_value_is_null_and_words_stay_labels(command, tmp_path):
    result = measure(command, tmp_path, "item,annotator,label\nNA,ann,null\nNA,ben,null\n")
    assert (result["pairs"][0]["n"], result["pairs"][0]["kappa"], result["fleiss"], result["alpha"]) == (
        1,
        None,
        None,
        None,
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [("item,label\n1,yes\n", "no column 'annotator'"), ("item,annotator,label\n1,,yes\n", "labels.csv, line 2")],
)
def test_a_bad_table_is_refused_with_the_place(command, tmp_path, content, message):
    (tmp_path / "labels.csv").write_text(content)
    assert message in command.error("agreement", tmp_path / "labels.csv")
