"""The messages to and from weir: lines of JSON, each an object of one member."""

from __future__ import annotations

import datetime
import decimal
import json
import os
import sys
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Iterator


def _spell(value: Any) -> Any:
    """For what JSON has no form of."""
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, decimal.Decimal):
        return str(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays.
        return value.tolist()
    raise TypeError(f"a value of the type {type(value).__name__} cannot be returned to weir")


class Channel:
    """Takes the standard streams for weir's messages. What the script prints then goes to standard error."""

    def __init__(self) -> None:
        self._input: IO[bytes] = os.fdopen(os.dup(0), "rb", buffering=1 << 18)
        self._output: IO[bytes] = os.fdopen(os.dup(1), "wb")
        self._encode = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=_spell).encode
        self.start: dict[str, Any] | None = None
        self.has_ended = False
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)

    def release(self) -> None:
        os.dup2(self._input.fileno(), 0)
        os.dup2(self._output.fileno(), 1)

    def messages(self, exact_fractions: bool = False) -> Iterator[tuple[str, Any]]:
        decode = json.JSONDecoder(parse_float=decimal.Decimal if exact_fractions else None).raw_decode
        for line in self._input:
            if line.endswith(b"\n"):  # Otherwise weir died in the middle of it.
                yield decode(line.decode(errors="replace"))[0].popitem()
        self.has_ended = True

    def send(self, kind: str, value: Any) -> None:
        sys.stdout.flush()
        self._output.write(self._encode({kind: value}).encode() + b"\n")
        self._output.flush()


# On import, so that nothing which the script prints while it sets itself up is taken for a message.
channel = Channel() if os.environ.pop("WEIR_CHILD", "") else None
