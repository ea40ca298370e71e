"""What the tests of users' own code share."""

import sys
import textwrap

from harness import CONSOLE, WeirTest

BATCH = {"sources": None, "trigger": None, "checkpoint": None, "sink": CONSOLE}


class UserCodeTest(WeirTest):
    def script(self, text, name="code.py"):
        """Returns the command that runs it. Its first line is the one after the opening quotes."""
        self.write(name, textwrap.dedent(text).removeprefix("\n"))
        return [sys.executable, "-S", name]

    def select(self, sql, *arguments, **keys):
        self.query(sql=sql, **BATCH | keys)
        return [tuple(row.values()) for row in self.printed(self.run_query(*arguments))]

    def failure(self, sql, status=1, **keys):
        self.query(sql=sql, **BATCH | keys)
        return self.run_query("--threads", "1", status=status).stderr
