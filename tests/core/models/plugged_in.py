"""Resolvers such as a user might register, and a way to install one."""

import re
from collections import defaultdict
from contextlib import contextmanager

import pytest


@contextmanager
def plug_in(folder, name, target):
    """Leaves in `folder` what pip would for a package with that entry point, and puts the folder on the path."""
    info = folder / "my_resolver-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-resolver\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[corefdesk.resolvers]\n{name} = {target}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield


def same_words(record):
    """Joins phrases that end in one word, or whose knowledge is that word."""
    assert not {"chains", "pairs", "judgements"} & record.keys()
    known = {tuple(entry["mention"]): entry["phrases"][0] for entry in record.get("knowledge", ())}
    chains = defaultdict(list)
    for match in re.finditer(r"\b(?:a|the|my) (\w+)", record["text"], re.IGNORECASE):
        chains[known.get(match.span(), match[1])].append(list(match.span()))
    return record | {"chains": [{"mentions": mentions} for mentions in chains.values()]}


def raises(record):
    raise RuntimeError("The service is down")


def forgets_chains(record):
    return record


def changes_text(record):
    return {"text": record["text"].lower(), "chains": []}


def points_outside(record):
    return {"chains": [{"mentions": [[0, 2], [50, 52]]}]}
