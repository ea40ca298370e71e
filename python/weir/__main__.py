"""python3 -m weir [--as-main] SCRIPT [ARGUMENT...]: serves weir with what a script defines.

With --as-main, the script runs as it would under `python3 SCRIPT`.
"""

from __future__ import annotations

import os
import sys
import types
from typing import Any

from ._channel import channel
from ._script import serve


def _run(source: bytes, name: str) -> dict[str, Any]:
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = os.path.abspath(sys.argv[0])
    sys.path.insert(0, os.path.dirname(module.__file__))
    exec(compile(source, module.__file__, "exec", dont_inherit=True), vars(module))
    return vars(module)


def _main() -> None:
    as_main = sys.argv[1:2] == ["--as-main"]
    del sys.argv[: 2 if as_main else 1]
    if not sys.argv:
        sys.exit("usage: python3 -m weir SCRIPT [ARGUMENT...]")
    try:
        with open(sys.argv[0], "rb") as script:
            source = script.read()
    except OSError as error:
        sys.exit(f"cannot read {os.path.abspath(sys.argv[0])}: {error.strerror}")
    if as_main and b"sys.stdin" in source and b"weir.run" not in source and channel:
        channel.release()  # It speaks the protocol itself.
        _run(source, "__main__")
    else:
        serve(lambda: _run(source, "__main__" if as_main else "__script__"))


_main()
