"""`predict`: invalid rows, replaced models, replays, the daemon, and the example."""

import re
import shutil
from pathlib import Path

from daemon_harness import DaemonTest, stream
from model_harness import ASSEMBLE, ModelTest

from harness import ROOT

TIMES = {
    "models": {"m": {"path": "m.model"}},
    "sql": "SELECT v, round(predict('m', struct(*)).prediction) AS p FROM events",
}


class Multiplying(ModelTest):
    def multiply_by(self, factor, column="v"):
        """Replaces m.model by one that predicts the column times `factor`."""
        assemble = {"VectorAssembler": {"inputCols": [column], "outputCol": "features"}}
        done = self.train([{column: v, "label": v * factor} for v in range(3)], assemble, "LinearRegression")
        return re.search(r"saved version (\w+)", done.stderr)[1]

    def products(self, folder="out"):
        return {row["v"]: row["p"] for row in self.rows(folder)}

    def copies(self):
        return {file.name for file in (self.folder / "checkpoint" / "models").iterdir()}


class Rows(ModelTest):
    def train_cities(self, on_unseen="error", on_null="error"):
        rows = [{"city": city, "y": 1, "kind": kind} for city, kind in [("a", "cold"), ("a", "cold"), ("b", "warm")]]
        index = {"inputCols": ["kind", "city"], "outputCols": ["label", "x"], "handleInvalid": on_unseen}
        assemble = {"VectorAssembler": ASSEMBLE["VectorAssembler"] | {"handleInvalid": on_null}}
        self.train(rows, {"StringIndexer": index}, assemble, "DecisionTreeClassifier")

    def test_the_label_is_not_needed_and_comes_back_by_name(self):
        self.train_cities()
        expected = {"prediction": 1, "probability": [0, 1], "rawPrediction": [0, 1], "predictedLabel": "warm"}
        self.assertEqual(self.predict([{"CITY": "b", "y": 2.5, "other": [1]}]), [expected])

    def test_unseen_categories_and_nulls_follow_handle_invalid(self):
        rows = [{"city": "z", "y": 1}, {"city": "a", "y": None}, {"city": None, "y": 1}, {"city": "b", "y": 1}]
        self.train_cities()
        self.assertIn("StringIndexer finds the unseen label 'z' in `city`", self.score(rows, status=1).stderr)
        self.assertIn("StringIndexer finds a null in `city`", self.score(rows[1:], status=1).stderr)
        self.assertIn("VectorAssembler finds a null in `y`", self.score(rows[1::2], status=1).stderr)
        for on_unseen, on_null, given in [
            ("skip", "skip", [0, 0, 0, 1]),
            ("keep", "skip", [1, 0, 1, 1]),
            ("skip", "keep", [0, 1, 0, 1]),
        ]:
            self.train_cities(on_unseen, on_null)
            results = self.predict(rows)
            self.assertEqual([result is not None for result in results], given)
            self.assertEqual(results[3]["predictedLabel"], "warm")
        self.assertEqual(self.predict(rows[:1]), [None])

    def test_constants_and_null_structs(self):
        self.train_cities()
        sql = "SELECT predict('m', IF(y > 0, named_struct('city', 'b', 'y', 1), NULL)).predictedLabel AS p FROM data"
        self.assertEqual(self.predict([{"y": 1}, {"y": 0}, {"y": 2}], sql=sql), ["warm", None, "warm"])

    def test_arrays_and_libsvm_vectors_are_features(self):
        self.write("data.txt", "1 1:1\n2 2:1\n3 1:1 2:1\n0\n")
        self.train([], "LinearRegression", tables={"data": {"format": "libsvm", "path": "data.txt"}})
        self.assert_close(self.predict([{"features": [10, 100]}])[0]["prediction"], 210, 1e-6)
        self.assertIn("has 3 features in a row, where 2", self.score([{"features": [1, 2, 3]}], status=1).stderr)

    def test_a_query_that_cannot_work_is_invalid(self):
        self.train_cities()
        row = {"city": "a", "y": 1}
        self.assertIn("`city`, which the rows lack", self.score([{"citi": "a", "y": 1}], status=2).stderr)
        self.assertIn("needs a number in `y`, which is STRING", self.score([row | {"y": "1"}], status=2).stderr)
        self.assertIn("the model is missing", self.score([row], model="none", status=2).stderr)
        for call, message in [
            ("'n', struct(*)", "UNKNOWN_MODEL"),
            ("'m', y", "struct(*)"),
            ("'m', struct(y, *)", "AMBIGUOUS"),
        ]:
            self.assertIn(message, self.score([row], sql=f"SELECT predict({call}) FROM data", status=2).stderr)

    def test_a_damaged_or_newer_file_is_refused(self):
        self.train_cities()
        whole = (self.folder / "m.model").read_bytes()
        for content, code in [
            (whole[:-1], "MODEL_DAMAGED"),
            (whole.replace(b"warm", b"wARm"), "MODEL_DAMAGED"),
            (b"", "MODEL_DAMAGED"),
            (whole.replace(b"version=1", b"version=2"), "MODEL_TOO_NEW"),
        ]:
            self.write("m.model", content)
            self.assertIn(code, self.score([{"city": "a", "y": 1}], status=2).stderr)


class Replacing(Multiplying):
    def feed(self, batch):
        self.add({"v": batch + 1})
        self.wait_for_commit(batch)

    def test_a_running_stream_takes_a_new_model_and_passes_over_an_unfit_one(self):
        first = self.multiply_by(10)
        self.query(trigger=None, **TIMES)
        process = self.start("run", "query.yaml")
        self.feed(0)
        second = self.multiply_by(100)
        self.feed(1)
        self.write("m.model", "half a fi")
        self.feed(2)
        self.multiply_by(5, column="absent")
        self.feed(3)
        third = self.multiply_by(1000)
        self.feed(4)
        warnings = self.stop(process)
        self.assertEqual(self.products(), {1: 10, 2: 200, 3: 300, 4: 400, 5: 5000})
        logged = [self.entry(f"offsets/{batch}")["models"]["m"] for batch in range(5)]
        self.assertEqual(logged, [first, second, second, second, third])
        self.assertEqual(warnings.count(f"the model `m` stays at version {second}"), 2)
        self.assertEqual(self.copies(), {third})

    def test_a_replay_has_the_model_that_its_batch_first_had(self):
        self.multiply_by(10)
        self.query(sink={"format": "console", "options": {"style": "jsonl"}}, **TIMES)
        self.add({"v": 1})
        self.assertEqual(self.printed(self.run_query()), [{"v": 1, "p": 10}])
        (self.folder / "checkpoint" / "commits" / "0").unlink()
        second = self.multiply_by(100)
        self.add({"v": 2})
        self.assertEqual(self.printed(self.run_query()), [{"v": 1, "p": 10}, {"v": 2, "p": 200}])
        self.assertEqual(self.copies(), {second})

    def test_a_batch_that_the_model_failed_is_mended_by_another_model(self):
        rows = [{"k": "a", "label": 1}]
        assemble = {"VectorAssembler": {"inputCols": ["i"], "outputCol": "features"}}
        self.query(**TIMES)
        self.add({"k": "new", "v": 1})
        for choice, status in [("error", 1), ("keep", 0)]:
            index = {"StringIndexer": {"inputCol": "k", "outputCol": "i", "handleInvalid": choice}}
            self.train(rows, index, assemble, "LinearRegression")
            self.run_query(status=status)
        self.assertEqual(self.products(), {1: 1})


class InTheDaemon(Multiplying, DaemonTest):
    def test_a_submitted_query_reads_only_models_within_its_roots(self):
        self.multiply_by(10)
        daemon = self.serve()
        outside = {"models": {"m": {"path": str(Path(__file__).parent / "spark" / "forest")}}}
        self.assertEqual(daemon.submit(stream("outside", **TIMES | outside), status=403)["code"], "PERMISSION_DENIED")
        daemon.submit(stream("times", **TIMES))
        self.add({"v": 1})
        self.wait_until(lambda: self.products("out/times") == {1: 10})
        self.multiply_by(100)
        self.add({"v": 2})
        self.wait_until(lambda: self.products("out/times") == {1: 10, 2: 200})


class Example(ModelTest):
    def test_the_streams_accuracy_ends_as_the_one_that_training_printed(self):
        shutil.copytree(ROOT / "configs", self.folder / "configs", ignore=shutil.ignore_patterns("out", "checkpoints"))
        metrics = self.metrics(
            self.weir("train", "configs/train-delays.yaml", "--test-out", "configs/out/test-flights")
        )
        self.assertGreater(metrics["areaUnderROC"], 0.7)
        printed = self.weir("run", "configs/predict-delays.yaml").stdout
        running = re.findall(r"^\| *(\d+)\| *(0\.\d+)\|$", printed, re.MULTILINE)
        self.assertEqual(len(running), 10)
        self.assertEqual(int(running[-1][0]), len(self.lines("configs/out/test-flights")))
        self.assertAlmostEqual(float(running[-1][1]), metrics["accuracy"], places=3)
        self.assertIn("|on time|", printed)
