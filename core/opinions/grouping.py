"""Which wordings mean one attribute, by a list of synonyms and by what the user has merged, renamed and hidden."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from core.opinions.findings import WHOLE

# A line is one attribute. Users' edits are stored under a line's first wording, so that one must stay first.
_SYNONYMS = """
    screen, display, lcd, lcd screen, lcd display, display screen, touch screen, retina display
    picture, photo, photograph, pic, image
    battery, battery life, battery time, battery power, battery performance, battery backup
    sound, audio
    price, cost, pricing, price tag, price point
    feature, function, functionality
    value, value for money
    delivery, shipping, shipment, delivery time, shipping time
    seller, vendor, merchant, supplier
    customer service, customer support, tech support, technical support, support, customer care
    look, appearance, styling
    build, construction, workmanship
    size, dimension
    color, colour
    app, application
    operating system, os
    signal, reception, signal strength
    storage, storage space, internal storage, storage capacity
    instruction, manual, user manual, instruction manual, documentation
    setup, installation, install
    use, ease of use, usability
    cord, cable, power cord
    headphone, earphone, earbud, headset
    microphone, mic
    touchpad, trackpad, mouse pad
    remote, remote control
    packaging, packing
    atmosphere, ambience, ambiance, vibe
    staff, waitstaff, waiter, waitress
    portion, portion size, serving
"""


class AttributeEdit(NamedTuple):
    """What the user did to one group of synonyms. Merged groups share a `leader`, and its name and visibility."""

    leader: str
    name: str | None = None
    hidden: bool = False


@dataclass(frozen=True)
class Edits:
    """`attributes` go by `group_key`. `rejected` are the fingerprints of opinions."""

    attributes: Mapping[str, AttributeEdit] = field(default_factory=dict)
    rejected: frozenset[str] = frozenset()


NO_EDITS = Edits()


def _squeezed(wording: str) -> str:
    """Make one of "wi-fi", "wi fi" and "wifi", and of "sound quality" and "sound"."""
    return wording.removesuffix(" quality").removeprefix("quality ").replace("-", "").replace(" ", "")


_GROUPS = {
    _squeezed(wording): _squeezed(wordings[0])
    for wordings in (line.strip().split(", ") for line in _SYNONYMS.strip().splitlines())
    for wording in wordings
}


def group_key(wording: str) -> str:
    """The same for all the wordings of an attribute, in every file."""
    return _GROUPS.get(_squeezed(wording), _squeezed(wording))


def name_attributes(counts: Mapping[str, int], edits: Edits) -> dict[str, str]:
    """Give each wording its attribute's name: the user's, or else the commonest wording. Hidden ones are left out."""
    groups = defaultdict(list)
    for wording in counts:
        key = group_key(wording)
        groups[edits.attributes.get(key, AttributeEdit(key))].append(wording)
    names: dict[str, str] = {}
    for edit, wordings in groups.items():
        if not edit.hidden:
            commonest = min(wordings, key=lambda wording: (wording != WHOLE, -counts[wording], len(wording), wording))
            names |= dict.fromkeys(wordings, WHOLE if commonest == WHOLE else edit.name or commonest)
    return names
