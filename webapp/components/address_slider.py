"""A slider whose value lives in the page's address, like the controls in `address`."""

from typing import Any, TypeVar

import streamlit as st

from webapp.components import address

_Number = TypeVar("_Number", int, float)


def address_slider(label: str, name: str, bounds: tuple[_Number, _Number], default: _Number, **widget: Any) -> _Number:
    kind, wanted, key = type(bounds[0]), address.get(name), f"address-{name}"
    try:
        value = kind(default if wanted is None else wanted)
    except ValueError:
        raise address.UnknownAddressError(name, wanted) from None
    if wanted is not None and not bounds[0] <= value <= bounds[1]:
        raise address.UnknownAddressError(name, wanted)
    # Set even if it has that value: a browser that missed the first run would start at the minimum, and send that.
    st.session_state[key] = value

    def moved() -> None:
        address.put(**{name: st.session_state[key]})

    st.slider(label, bounds[0], max(bounds[1], value), key=key, on_change=moved, **widget)
    return value
