"""Phrases that jobs, files and pages write alike."""


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Writes "1 document" or "1,200 documents"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
