"""Trains and applies models in a test's scratch folder."""

import json

import yaml

from harness import CONSOLE, WeirTest

ASSEMBLE = {"VectorAssembler": {"inputCols": ["x", "y"], "outputCol": "features"}}


class ModelTest(WeirTest):
    def table(self, name, rows, schema=None):
        self.write(f"{name}.json", "".join(json.dumps(row) + "\n" for row in rows))
        return {"format": "json", "path": f"{name}.json"} | ({"schema": schema} if schema else {})

    def train(self, rows, *pipeline, arguments=(), status=0, schema=None, **keys):
        """Writes m.model. All rows are trained on unless `split` is given."""
        spec = {
            "tables": {"data": self.table("training", rows, schema)},
            "sql": "SELECT * FROM data",
            "split": {"test": 0},
            "pipeline": list(pipeline),
            "model": "m.model",
        }
        self.write("train.yaml", yaml.safe_dump(spec | keys, sort_keys=False))
        return self.weir("train", "train.yaml", *arguments, status=status)

    def metrics(self, done):
        return {name: float(value) for name, value in map(str.split, done.stdout.split("\n\n")[0].splitlines())}

    def score(self, rows, model="m.model", schema=None, status=0, sql="SELECT predict('m', struct(*)) AS p FROM data"):
        tables = {"data": self.table("scored", rows, schema)}
        self.query(sources=None, models={"m": {"path": str(model)}}, tables=tables, sql=sql, sink=CONSOLE)
        return self.run_query(status=status)

    def predict(self, rows, **options):
        """A dictionary for each row, or None."""
        return [row.get("p") for row in self.printed(self.score(rows, **options))]

    def assert_close(self, actual, expected, tolerance=1e-9):
        if isinstance(expected, list):
            self.assertEqual(len(actual), len(expected))
            for a, b in zip(actual, expected, strict=True):
                self.assert_close(a, b, tolerance)
        elif expected == "NaN":
            self.assertEqual(actual, expected)
        else:
            self.assertAlmostEqual(actual, expected, delta=tolerance)
