"""Which column of a table is the text, the id, the parent and so on."""

import re
from collections.abc import Iterable, Mapping, Sequence

from core.errors import InputError
from core.formats.io.values import is_split

# Each role's usual column names, as `column_key` spells them, likeliest first.
_NAMES = {
    "text": "text full_text review_text review_body reviews_text tweet_text comment_text post_text review reviews "
    "review_content body content tweet tweets comment comments message post sentence context utterance selftext "
    "feedback raw_content rendered_content document",
    "id": "document_id doc_id id_str id review_id tweet_id status_id comment_id post_id message_id reviews_id doc_key "
    "doc document uuid",
    "domain": "domain category product_category product_type topic subreddit",
    "genre": "genre",
    "split": "split partition subset set fold",
    "author": "author username user_name screen_name user_screen_name author_username author_name speaker handle user "
    "reviewer reviewer_name author_id user_id reviewer_id",
    "parent": "parent parent_id in_reply_to_status_id_str in_reply_to_status_id in_response_to_tweet_id in_reply_to_id "
    "in_reply_to_tweet_id in_reply_to reply_to reply_to_id reply_to_status_id replied_to in_response_to "
    "parent_tweet_id parent_post_id parent_comment_id referenced_tweets_replied_to_id",
    "conversation": "conversation conversation_id thread_id link_id",
    "mention": "mention mention_text antecedent antecedent_text candidate",
    "mention_start": "mention_start antecedent_start mention_offset antecedent_offset mention_begin candidate_start",
    "mention_end": "mention_end antecedent_end candidate_end",
    "anaphor": "anaphor anaphor_text anaphora pronoun",
    "anaphor_start": "anaphor_start pronoun_start anaphor_offset pronoun_offset anaphor_begin",
    "anaphor_end": "anaphor_end pronoun_end",
    "label": "label answer coreferent coref is_coreferent gold judgement prediction",
    "probability": "probability prob confidence",
    "annotator": "annotator annotator_id worker worker_id coder rater",
}
_KEYS = {role: [name.replace("_", "") for name in names.split()] for role, names in _NAMES.items()}
ROLES = tuple(_NAMES)
PAIR_ROLES = ROLES[ROLES.index("mention") :]
KNOWN_KEYS = frozenset(key for keys in _KEYS.values() for key in keys)
_PROSE_WORDS = 4
_TITLE_ROWS = 20
_JSON_SOURCE = re.compile(r"""\[\s*\]|\{\s*\}|(?:\[\s*["'{\[]|\{\s*["']).*[\]}]""", re.S)

Roles = dict[str, str | None]


def column_key(name: str) -> str:
    """Letter case, spacing and punctuation do not matter in a column's name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def find_column(columns: Sequence[str], *names: str) -> str | None:
    """The column that has the first of `names` that any has."""
    keys = {column_key(column): column for column in reversed(columns)}
    matches = (name if name in columns else keys.get(column_key(name)) for name in names)
    return next(filter(None, matches), None)


def named_column(columns: Sequence[str], role: str) -> str | None:
    return find_column(columns, *_KEYS[role])


def known_names(row: Iterable[object], known: frozenset[str]) -> int:
    return len(known & {column_key(cell) for cell in row if isinstance(cell, str) and len(cell) < 80})


def header_index(rows: Sequence[Sequence[str]], known: frozenset[str]) -> int:
    """Where the header is, under any title: the first row with most `known` names, or else the first full row."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = sorted(filled)[len(filled) // 2]
    top = range(min(len(rows), _TITLE_ROWS))
    counts = [known_names(rows[index], known) for index in top]
    if max(counts) > 1:
        return counts.index(max(counts))
    full = next((index for index in top if filled[index] >= usual), 0)
    # A title or a cell of data can read "Reviews" too. A header is as wide as a table, and no full row is above it.
    named = next((index for index in top if counts[index] and filled[index] >= min(usual, 2)), None)
    return named if named is not None and (named <= full or usual <= 2) else full


def is_pair_table(roles: Mapping[str, str | None]) -> bool:
    return all(roles.get(side) or roles.get(f"{side}_start") for side in ("mention", "anaphor"))


def guess_roles(columns: Sequence[str], sample: Sequence[Mapping[str, str]], chosen: Mapping[str, str | None]) -> Roles:
    """A column or None for every role: the user's choice, or else a guess from the names and the first rows."""
    roles = {role: _chosen_column(columns, role, name) for role, name in chosen.items()}
    cells = {column: [cell for row in sample if (cell := row.get(column, "").strip())] for column in columns}
    for role in ROLES:
        if role not in roles:
            free = [column for column in columns if column not in roles.values()]
            roles[role] = _text_column(free, cells) if role == "text" else _role_column(free, role, roles["text"])
    split = roles["split"]
    if split and "split" not in chosen and column_key(split) != "split" and not all(map(is_split, cells[split])):
        roles["split"] = None
    if not is_pair_table(roles):
        roles |= {role: None for role in PAIR_ROLES if role not in chosen}
        # In exports of reviews, "id" is often the product's.
        name, text = roles["id"], roles["text"]
        if (
            name
            and text
            and "id" not in chosen
            and 0 < 2 * len(set(cells[name])) < len(set(cells[text])) <= len(cells[name])
        ):
            roles["id"] = None
    if not roles["id"] and "parent" not in chosen:
        roles["parent"] = None
    return {role: roles[role] for role in ROLES}


def _chosen_column(columns: Sequence[str], role: str, name: str | None) -> str | None:
    if role not in ROLES:
        raise InputError(f"A column cannot be the {role!r}. The roles are: {', '.join(ROLES)}.")
    column = find_column(columns, name) if name else None
    if name and not column:
        raise InputError(f"There is no column {name!r} for the {role}. The columns are: {', '.join(columns)}.")
    return column


def _role_column(columns: Sequence[str], role: str, text: str | None) -> str | None:
    """Where the text is a nested field, as in "review.body", the fields beside it have the other roles too."""
    prefix = (text or "").rpartition(".")[0]
    beside = {
        column.removeprefix(f"{prefix}."): column for column in columns if prefix and column.startswith(f"{prefix}.")
    }
    return named_column(columns, role) or beside.get(named_column(list(beside), role) or "")


def is_json_source(cells: Sequence[str]) -> bool:
    """Whether a column holds lists or objects."""
    return 2 * sum(_JSON_SOURCE.fullmatch(cell) is not None for cell in cells) > len(cells)


def _text_column(columns: Sequence[str], cells: Mapping[str, list[str]]) -> str | None:
    """By name, unless that column holds only numbers ("Reviews" can be a count); then the one with most prose."""
    columns = [column for column in columns if not is_json_source(cells[column])]
    worded = [column for column in columns if not cells[column] or re.search(r"[^\d\s.,-]", "".join(cells[column]))]
    if named := named_column(worded, "text") or find_column(columns, "text"):
        return named
    nested = [column for column in worded if "." in column and named_column([column.rpartition(".")[2]], "text")]
    prose = [
        column
        for column in worded
        if cells[column]
        and sum(len(cell.split()) for cell in cells[column]) >= _PROSE_WORDS * len(cells[column])
        # Deep in a record, prose with no telling name is a title or a description of something else.
        and len(re.findall(r"\w\.\w", column)) < 2
    ]
    return max(nested or prose, key=lambda column: sum(map(len, set(cells[column]))), default=None)
