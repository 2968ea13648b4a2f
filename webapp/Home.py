"""The app's entry point: `streamlit run webapp/Home.py`."""

import sys
from pathlib import Path

import streamlit as st
from starlette.routing import Mount

# Streamlit puts only this folder on the path, which is not enough in a checkout that has not been installed.
sys.path.append(str(Path(__file__).resolve().parent.parent))

from webapp import server, shell
from webapp.api.app import api

app = st.App(shell.main, routes=[Mount("/api", api)], lifespan=server.lifespan, on_script_error=shell.show_failure)
