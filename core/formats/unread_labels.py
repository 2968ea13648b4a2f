"""Other tools' labels among a record's fields, which are reported wherever no reader takes them."""

import re
from collections.abc import Mapping
from typing import Any

from core.documents import Document

_LABEL_FIELD = re.compile(
    r"(?i).*(cluster|coref|chain|span|relation|annotation|markable|bridg|antecedent|constituent).*|entities|ents|ner|labels?|srl"
)


def label_fields(labelled: Document | Mapping[str, Any]) -> list[str]:
    """The names of the fields that hold spans or links: lists of lists or of objects, also when written in a cell."""
    fields = labelled.extra if isinstance(labelled, Document) else labelled
    return [name for name, value in fields.items() if _is_structured(value) and _LABEL_FIELD.fullmatch(name)]


def _is_structured(value: Any) -> bool:
    if isinstance(value, str):
        return value.startswith(("[[", "[{", "[("))
    return isinstance(value, list) and any(item and isinstance(item, list | dict) for item in value[:50])
