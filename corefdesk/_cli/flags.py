"""Flags that several commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

Command = Callable[..., Any]
ClusterFlag = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", envvar="COREFDESK_CLUSTER", help="Work on the Dask cluster with this scheduler."),
]


def shared_flags(gather: Callable[..., Any], name: str) -> Callable[[Command], Command]:
    """A decorator that gives a command `gather`'s parameters as flags, and passes it their result as `name`."""
    flags = inspect.signature(gather).parameters

    def decorate(command: Command) -> Command:
        declared = [parameter for key, parameter in inspect.signature(command).parameters.items() if key != name]
        parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*declared, *flags.values())]

        @functools.wraps(command)
        def with_flags(**arguments: Any) -> Any:
            gathered = gather(**{key: arguments.pop(key) for key in flags})
            return command(**arguments, **{name: gathered})

        with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_flags

    return decorate
