"""Resolvers, and the encoder and training loop that they share."""
