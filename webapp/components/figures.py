"""Tables whose cells can be buttons."""

from collections.abc import Callable, Iterable, Sequence

from webapp.components.browser import mount
from webapp.components.text import Html, safe


def table_html(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> Html:
    head = "".join(f"<th>{safe(column)}</th>" for column in columns)
    body = "".join(f"<tr>{''.join(f'<td>{safe(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return Html(f'<table class="cd-table"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>')


def pick_button(label: object, value: object, pressed: bool = False) -> Html:
    state = ' aria-pressed="true"' if pressed else ""
    return Html(f'<button type="button" class="cd-pick" data-pick="{safe(value)}"{state}>{safe(label)}</button>')


def picking_table(
    key: str,
    columns: Sequence[str],
    rows: Iterable[Iterable[object]],
    on_pick: Callable[[str], None],
    height: str = "none",
) -> None:
    """`on_pick` gets the value of the `pick_button` that was pressed, before the page is drawn again."""
    mount(
        "pick",
        key,
        {"html": f'<div class="cd-scroll" style="max-height: {height}">{table_html(columns, rows)}</div>'},
        on_pick,
    )
