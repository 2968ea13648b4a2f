"""The built-in opinion reader: a small network over the states of the built-in resolver's encoder."""
