import json

import pytest

from core.formats.reading import ReadOptions, Report, read_documents


@pytest.fixture
def save(tmp_path):
    """Saves text, bytes, or a list of JSON objects as lines."""

    def save(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def report():
    return Report()


@pytest.fixture
def read(save, report):
    """Saves a file and reads its documents, filling the `report` fixture."""
    return lambda name, content, **options: list(read_documents([save(name, content)], ReadOptions(**options), report))
