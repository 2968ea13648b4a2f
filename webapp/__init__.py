"""The Streamlit app. Internal: programs use `corefdesk`."""
