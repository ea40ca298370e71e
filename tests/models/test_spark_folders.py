"""Pipelines that Spark saved. scripts/check_models.py --fixtures had it write spark/, from rows made up there."""

import json
import shutil
from pathlib import Path

from model_harness import ModelTest

from harness import CONSOLE

SAVED = Path(__file__).parent / "spark"
SCHEMA = "id INT, city STRING, visits INT, x DOUBLE, y DOUBLE, note STRING, user INT, item INT"


def read(name):
    return [json.loads(line, parse_constant=str) for line in (SAVED / name).read_text().splitlines()]


class SparkFolders(ModelTest):
    def test_predictions_are_sparks(self):
        for name in ["mixed", "text", "forest", "stacked", "ratings"]:
            with self.subTest(name):
                results = self.predict(read("rows.jsonl"), model=SAVED / name, schema=SCHEMA)
                expected = {row.pop("id"): row for row in read(f"{name}.expected.jsonl")}
                self.assertEqual([number for number, result in enumerate(results) if result], list(expected))
                for number, row in expected.items():
                    # JSON has only the digits that tell one FLOAT from the next.
                    tolerance = 1e-7 if name == "ratings" else 1e-9
                    self.assert_close([results[number][key] for key in row], list(row.values()), tolerance)

    def test_a_faulty_folder_is_refused(self):
        def spoil(pattern, change):
            shutil.rmtree(self.folder / "m", ignore_errors=True)
            change(next(shutil.copytree(SAVED / "forest", self.folder / "m").glob(pattern)))
            return self.score(read("rows.jsonl"), model="m", schema=SCHEMA, status=2).stderr

        def replace(old, new):
            return lambda file: file.write_bytes(file.read_bytes().replace(old, new))

        forest = "stages/*Forest*"
        self.assertIn("missing or unfinished", spoil(f"{forest}/data", shutil.rmtree))
        self.assertIn("MODEL_DAMAGED", spoil(f"{forest}/metadata/*", replace(b'"numFeatures":3', b'"numFeatures":1')))
        self.assertIn("MODEL_DAMAGED", spoil("metadata/*", replace(b"stageUids", b"other")))
        self.assertIn("before 3.0", spoil("metadata/*", replace(b'"sparkVersion":"4', b'"sparkVersion":"2')))
        other = replace(b"feature.VectorAssembler", b"feature.Word2VecModel")
        self.assertIn("cannot apply org.apache.spark.ml.feature.Word2VecModel", spoil("stages/1_*/metadata/*", other))

    def test_a_replay_needs_no_folder_that_was_replaced(self):
        shutil.copytree(SAVED / "forest", self.folder / "m")
        source = {"format": "json", "path": "in", "schema": SCHEMA}
        sql = "SELECT predict('m', struct(*)) AS p FROM events"
        self.query(models={"m": {"path": "m"}}, sources={"events": source}, sql=sql, sink=CONSOLE)
        self.add(*read("rows.jsonl"))
        first = self.printed(self.run_query())
        (self.folder / "checkpoint" / "commits" / "0").unlink()
        shutil.rmtree(self.folder / "m")
        shutil.copytree(SAVED / "mixed", self.folder / "m")
        self.add(*read("rows.jsonl"))
        both = self.printed(self.run_query())
        self.assertEqual(both[: len(first)], first)
        self.assertEqual(len(both[-1]["p"]["probability"]), 4)
