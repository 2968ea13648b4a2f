"""Accounts, sign-in, roles and the check of rights."""
