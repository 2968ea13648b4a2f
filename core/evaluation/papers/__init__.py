"""The two papers' tables of results, from the metrics that runs store."""
