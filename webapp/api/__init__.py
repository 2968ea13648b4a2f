"""The routes that the browser components call. They are internal."""
