release: python -m corefdesk migrate
web: COREFDESK_LOCAL_WORKER=false python -m corefdesk serve --host 0.0.0.0 --no-browser
worker: python -m corefdesk setup && exec python -m corefdesk worker
