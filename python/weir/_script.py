"""Finds what a script defines, serves weir with it, and says where it failed."""

from __future__ import annotations

import gc
import os
import sys
import types
from typing import TYPE_CHECKING, Any

from . import _foreach
from ._channel import Channel, channel

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    Definitions = Mapping[str, Any]

PROTOCOL = 1


def _find(definitions: Definitions, name: str, fits: Callable[[Any], bool]) -> Any:
    """The one of that name, in any case and with or without underscores, or else the script's only one."""
    fitting = {key: value for key, value in definitions.items() if fits(value)}
    if name in fitting:
        return fitting[name]
    home = definitions.get("__name__")
    own = {key: value for key, value in fitting.items() if home in (None, getattr(value, "__module__", None))}
    alike = [key for key in own if key.replace("_", "").lower() == name.replace("_", "").lower()]
    found = alike or [key for key in own if not key.startswith("_")]
    return own[found[0]] if len(found) == 1 else None


def _find_function(definitions: Definitions, name: str) -> Any:
    function = _find(definitions, name, callable)
    if function is None:
        raise LookupError(f"the script must define a function `{name}`")
    return function().eval if isinstance(function, type) and hasattr(function, "eval") else function


def _find_object(definitions: Definitions, name: str, method: str) -> Any:
    """One with that method. The script itself may be it."""
    found = _find(definitions, name, lambda value: hasattr(value, method) and not isinstance(value, types.ModuleType))
    if found is not None:
        return found() if isinstance(found, type) else found
    if method not in definitions:
        raise LookupError(f"the script must define one class with a method `{method}`, or name one of them `{name}`")
    return types.SimpleNamespace(**definitions)


def _serve_role(link: Channel, start: dict[str, Any], definitions: Definitions) -> None:
    gc.set_threshold(50_000)  # Each message makes thousands of objects, which are freed by their counts.
    if start["role"] == "handler":
        from ._handlers import serve_handler

        return serve_handler(link, start, _find_object(definitions, start["name"], "handleInputRows"))
    from ._functions import serve_aggregate, serve_function

    if start["role"] == "aggregate":
        return serve_aggregate(link, start, _find_object(definitions, start["name"], "zero"))
    return serve_function(link, start, _find_function(definitions, start["name"]))


def _is_users(file: str) -> bool:
    libraries = (os.path.dirname(__file__) + os.sep, os.path.dirname(os.__file__) + os.sep, "<")
    return not file.startswith(libraries) and "-packages" + os.sep not in file


def _report(link: Channel, error: Exception) -> None:
    """Prints the traceback, and tells weir the innermost line that is the user's own."""
    import linecache
    import traceback

    frames = traceback.extract_tb(error.__traceback__)
    places = [(frame.filename, frame.lineno) for frame in frames]
    text = str(error)
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
        text = error.msg
    report: dict[str, Any] = {"message": f"{type(error).__name__}: {text}" if text else type(error).__name__}
    own = [(file, line) for file, line in places if line and _is_users(file)]
    if own:
        file, line = own[-1]
        shown = os.path.relpath(file)
        report |= {"file": file if shown.startswith("..") else shown, "line": line}
        report["text"] = linecache.getline(file, line).rstrip()
    if len(own) > 1:
        traceback.print_exc()
    link.send("error", report)


def serve(load: Callable[[], Definitions]) -> None:
    """`load` may run a script that calls this again, through weir.run()."""
    if channel is None:
        sys.exit("this script is for weir to start: name it in a query file's `command`")
    start = channel.start = channel.start or next(channel.messages(), (None, None))[1]
    if start is None:
        return
    if start["protocol"] != PROTOCOL:
        sys.exit(f"{os.path.dirname(__file__)} is from another version of weir: remove it, and weir's own will be used")
    is_sink = start["role"] == "foreach"
    try:
        definitions = load()
        if not channel.has_ended:
            (_foreach.serve if is_sink else _serve_role)(channel, start, definitions)
    except Exception as error:
        if is_sink or channel.has_ended:
            raise
        _report(channel, error)
        sys.exit(1)
