"""Every build goes on from the checkpoints that scripts/make_fixture.py made, and refuses those of later builds."""

import shutil
from pathlib import Path

import yaml

from harness import WeirTest

FIXTURES = sorted((Path(__file__).parent / "fixtures").glob("version-*.tar.gz"))


class FixtureTest(WeirTest):
    def unpack(self, fixture):
        self.setUp()
        shutil.unpack_archive(fixture, self.folder)
        for file in (self.folder / "later").iterdir():
            file.rename(self.folder / "in" / file.name)
        return yaml.safe_load((self.folder / "query.yaml").read_text())

    def test_each_goes_on_to_the_rows_of_a_run_from_the_start(self):
        self.assertTrue(FIXTURES)
        for fixture in FIXTURES:
            query = self.unpack(fixture)
            for name in query["outputs"]:
                self.weir("checkpoint", "verify", f"checkpoint/{name}")
            self.assertIn("sum", self.weir("sql", "SELECT value.* FROM statestore.`checkpoint/sessions`").stdout)
            self.run_query("--drain")
            resumed = {name: self.lines(f"out/{name}") for name in query["outputs"]}

            for name in "checkpoint", "out":
                shutil.rmtree(self.folder / name)
            del query["sources"]["events"]["options"]["maxFilesPerTrigger"]
            self.write("query.yaml", yaml.safe_dump(query, sort_keys=False))
            self.run_query("--drain")
            for name, lines in resumed.items():
                self.assertGreater(len(lines), 5)
                self.assertEqual(lines, self.lines(f"out/{name}"), f"{fixture.name}: {name}")

    def test_a_file_of_a_newer_version_is_refused(self):
        query = self.unpack(FIXTURES[-1])
        query["outputs"] = {"sessions": query["outputs"]["sessions"]}
        self.write("query.yaml", yaml.safe_dump(query, sort_keys=False))
        own = ["metadata", "offsets/*", "commits/*", "state/*.changes", "state/*.snapshot", "state/layout"]
        own += ["sources/events/snapshot", "sources/events/2??"]
        for pattern in [*(f"checkpoint/sessions/{name}" for name in own), "out/sessions/.weir/[0-9]*"]:
            with self.subTest(pattern):
                path = max(self.folder.glob(pattern))
                data = path.read_bytes()
                path.write_bytes(data.replace(b" version=", b" version=9", 1))
                errors = self.run_query(status=1).stderr
                path.write_bytes(data)
                self.assertIn("CHECKPOINT_TOO_NEW", errors)
                self.assertIn(str(path), errors)
