"""Runs Python code as a child of weir. weir carries this package, so `import weir` needs no installing.

    import weir

    def process(row):  # or process_batch(rows, batch_id)
        print(row.sensor, row["f"])

    weir.run()

`python3 -m weir write.py` does the same for a script that only defines the functions, and weir starts the script of
a function or a state handler in that way by itself.
"""

from __future__ import annotations

import sys
from typing import Any

from ._foreach import Query
from ._script import serve
from ._values import Row

__all__ = ["Query", "Row", "StatefulProcessor", "run", "vectorized"]


class StatefulProcessor:
    """A base for state handlers, as in PySpark. Any class with a method `handleInputRows` will do."""


def vectorized(function: Any) -> Any:
    """Marks a function that takes a list for each argument, and returns a sequence of as many results."""
    function.weir_vectorized = True
    return function


def run(**definitions: Any) -> None:
    """Serves weir until the query ends, with the functions or classes that are given, or else the calling script's."""
    script = sys._getframe(1).f_globals
    serve(lambda: definitions or script)
