from dataclasses import replace

from streamlit.testing.v1 import AppTest

from core.documents import ChainJudgement
from tests.annotations.test_analysis import imported
from tests.core.evaluation.analysis.marked import marked
from tests.projects import new_project, open_workspace


def page(member, run):
    import streamlit as st

    from webapp.views.analyse.coverage import choose_sources

    (source,) = choose_sources(member, [run], st.container())
    st.text(" ".join(f"{scored.key.id}/{scored.key.split}" for scored in source.results.documents))


def test_errors_opens_on_blind_dev_labels_and_warns_of_those_that_the_run_suggested(tmp_path):
    splits = {"blind": "dev", "helped": "dev", "unseen": "test"}
    blind, helped, unseen = answers = [
        replace(marked(f"[a|The lamp] is {name}. [a|It] works.", name=name), split=split)
        for name, split in splits.items()
    ]
    judgement = ChainJudgement("ann", helped.chains, hinted=True, suggested_by=("run:1",))
    documents = [blind, replace(helped, chains=None, chain_judgements=(judgement,)), unseen]
    admin = new_project(open_workspace(tmp_path), documents)
    app = AppTest.from_function(page, args=(admin, imported(admin, *answers)), default_timeout=60).run()
    assert (app.text[0].value, list(app.get("html"))) == ("blind/dev", [])
    app.selectbox("address-labels").set_value("assisted").run()
    assert app.text[0].value == "helped/dev"
    assert "Run 1 suggested the labels of 1 document" in app.get("html")[0].proto.body
