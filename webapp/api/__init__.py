"""The public REST API (v1), and the routes that the browser components call, which are internal."""
