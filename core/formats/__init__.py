"""Files in, documents out, and back. `reading` and `writing` are the way in; a module with `FORMATS` is a format."""
