"""The pages that build knowledge and models."""
