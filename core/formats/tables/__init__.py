"""Tables of documents, pairs and ratings."""
