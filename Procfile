release: corefdesk migrate
web: COREFDESK_LOCAL_WORKER=false corefdesk serve --host 0.0.0.0 --no-browser
worker: corefdesk worker
