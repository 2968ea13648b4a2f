"""The pages that compare and settle labels."""
