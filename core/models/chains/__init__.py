"""The end-to-end chain resolver: Lee, He and Zettlemoyer (2018) over a transformer."""
