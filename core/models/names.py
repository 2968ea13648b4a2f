"""The names that stand for a resolver wherever a run's folder can. Needs no torch."""

from importlib.metadata import entry_points

BUILTIN, RULES = "builtin", "rules"
PLUGIN_GROUP = "corefdesk.resolvers"

_TITLES = {BUILTIN: "the built-in model", RULES: "the rule-based resolver"}


def plugin_names() -> list[str]:
    """The resolvers that other packages have registered. They cannot take the names of ours."""
    return sorted(entry_points(group=PLUGIN_GROUP).names - _TITLES.keys())


def resolver_names() -> list[str]:
    return [BUILTIN, *plugin_names(), RULES]


def name_title(name: str) -> str:
    """As it stands in a sentence."""
    return _TITLES.get(name, f"the resolver {name}")
