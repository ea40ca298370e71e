"""`weir train`: what each stage and model learns, the metrics, the split, and what it refuses."""

import math
import random
import re
import statistics

from model_harness import ASSEMBLE, ModelTest

COLUMNS = {"inputCol": "x", "outputCol": "out"}
VECTORS = {"inputCol": "features", "outputCol": "out"}
HOLD_BACK = {"test": 0.25, "seed": 7}


def points(label, count=800):
    chance = random.Random(1)
    pairs = [(chance.uniform(-1, 1), chance.uniform(-1, 1)) for _ in range(count)]
    return [{"x": x, "y": y, "label": label(x, y)} for x, y in pairs]


def xs(*values):
    return [{"x": value} for value in values]


class Stages(ModelTest):
    def outputs(self, rows, *pipeline, scored=None, schema=None):
        self.train(rows, *pipeline, schema=schema)
        return [result and result.get("out") for result in self.predict(scored or rows, schema=schema)]

    def test_string_indexer_orders_by_frequency_and_then_by_name(self):
        rows = xs("c", "b", "c", "a")
        for order, expected in [
            ("frequencyDesc", [0, 2, 0, 1]),
            ("frequencyAsc", [2, 1, 2, 0]),
            ("alphabetDesc", [0, 1, 0, 2]),
        ]:
            self.assertEqual(self.outputs(rows, {"StringIndexer": COLUMNS | {"stringOrderType": order}}), expected)

    def test_one_hot_encoder_drops_the_last_category(self):
        self.assertEqual(self.outputs(xs(0, 2, 1), {"OneHotEncoder": COLUMNS}), [[1, 0], [0, 0], [0, 1]])
        keeps = {"OneHotEncoder": COLUMNS | {"handleInvalid": "keep", "dropLast": False}}
        self.assertEqual(self.outputs(xs(0, 1), keeps, scored=xs(1, 9)), [[0, 1, 0], [0, 0, 1]])

    def test_imputer_keeps_the_columns_type(self):
        rows = xs(None, 1, 1, 2, 3, 11)
        for strategy, kind, filled in [
            ("mean", "DOUBLE", 3.6),
            ("mean", "INT", 3),
            ("median", "INT", 2),
            ("mode", "INT", 1),
        ]:
            outputs = self.outputs(rows, {"Imputer": COLUMNS | {"strategy": strategy}}, schema=f"x {kind}")
            self.assertEqual(outputs, [filled, 1, 1, 2, 3, 11])

    def test_bucketizer_closes_only_the_last_bucket(self):
        stage = {"Bucketizer": COLUMNS | {"splits": [-math.inf, 0, 5, 10]}}
        self.assertEqual(self.outputs(xs(-1, 0, 4, 5, 10), stage), [0, 1, 1, 2, 2])
        self.assertIn("holds 11, which is outside", self.score(xs(11), status=1).stderr)

    def test_scalers_and_pca(self):
        rows = [{"x": x, "y": 7} for x in (1, 3, 5)]
        standard = {"StandardScaler": VECTORS | {"withMean": True}}
        self.assert_close(self.outputs(rows, ASSEMBLE, standard), [[-1, 0], [0, 0], [1, 0]])
        self.assert_close(self.outputs(rows, ASSEMBLE, {"MinMaxScaler": VECTORS}), [[0, 0.5], [0.5, 0.5], [1, 0.5]])
        line = [{"x": 3 * t, "y": 4 * t} for t in (1, 2, 4)]
        self.assert_close([abs(v) for (v,) in self.outputs(line, ASSEMBLE, {"PCA": VECTORS | {"k": 1}})], [5, 10, 20])

    def test_text_becomes_weighted_counts(self):
        rows = xs("The  Fox\tisn't a FOX ", "a hen", "")
        words = [{"Tokenizer": {"inputCol": "x", "outputCol": "words"}}]
        remover = {"StopWordsRemover": {"inputCol": "words", "outputCol": "out"}}
        self.assertEqual(self.outputs(rows, *words, remover), [["", "fox", "fox"], ["hen"], [""]])
        counts = {"HashingTF": {"inputCol": "words", "outputCol": "features", "numFeatures": 1000}}
        weights = self.outputs(rows, *words, counts, {"IDF": VECTORS})[1]
        self.assert_close(sorted(filter(None, weights)), [math.log(4 / 3), math.log(4 / 2)])


class Models(ModelTest):
    def test_each_classifier_finds_a_boundary(self):
        rows = points(lambda x, y: int(x + y / 2 > 0.1))
        for model in [
            "LogisticRegression",
            "LinearSVC",
            "DecisionTreeClassifier",
            "RandomForestClassifier",
            "GBTClassifier",
            {"NaiveBayes": {"modelType": "gaussian"}},
            {"LogisticRegression": {"regParam": 0.01, "elasticNetParam": 1}},
        ]:
            with self.subTest(model):
                metrics = self.metrics(self.train(rows, ASSEMBLE, model, split=HOLD_BACK))
                self.assertEqual(list(metrics), ["accuracy", "f1", "areaUnderROC"])
                self.assertGreater(min(metrics.values()), 0.92)

    def test_three_classes(self):
        rows = points(lambda x, y: 0 if x < -0.3 else 1 if y < 0 else 2)
        for model in ["LogisticRegression", "DecisionTreeClassifier", "RandomForestClassifier"]:
            with self.subTest(model):
                self.assertGreater(self.metrics(self.train(rows, ASSEMBLE, model, split=HOLD_BACK))["accuracy"], 0.88)
                (result,) = self.predict([{"x": 0.8, "y": 0.8}])
                self.assertEqual(result["prediction"], 2)
                self.assertAlmostEqual(sum(result["probability"]), 1)

    def test_each_regressor_finds_a_plane(self):
        rows = points(lambda x, y: 1e6 + 3 * x - 2 * y)
        for model, least in [
            ("LinearRegression", 0.999999),
            ({"LinearRegression": {"solver": "l-bfgs"}}, 0.9999),
            ({"LinearRegression": {"loss": "huber"}}, 0.9999),
            ("GeneralizedLinearRegression", 0.999999),
            ("DecisionTreeRegressor", 0.9),
            ("RandomForestRegressor", 0.9),
            ("GBTRegressor", 0.97),
        ]:
            with self.subTest(model):
                self.assertGreater(self.metrics(self.train(rows, ASSEMBLE, model, split=HOLD_BACK))["r2"], least)

    def test_generalized_models_recover_their_links(self):
        for parameters, mean in [
            ({"family": "poisson"}, math.exp),
            ({"family": "gamma"}, lambda score: 1 / score),
            ({"family": "poisson", "link": "sqrt"}, lambda score: score**2),
            ({"family": "binomial", "link": "probit"}, statistics.NormalDist().cdf),
            ({"family": "binomial", "link": "cloglog"}, lambda score: 1 - math.exp(-math.exp(score))),
            ({"family": "tweedie", "variancePower": 1.5}, lambda score: score**-2),
        ]:
            with self.subTest(parameters):
                rows = points(lambda x, y, mean=mean: mean(1 + 0.3 * x - 0.2 * y), 50)
                self.train(rows, ASSEMBLE, {"GeneralizedLinearRegression": parameters})
                self.assert_close(self.predict([{"x": 1, "y": 1}])[0]["prediction"], mean(1.1), 1e-6)

    def test_weights_count_as_repeats(self):
        rows = [{"x": 1, "y": 1, "label": 1, "w": 3}, {"x": 1, "y": 1, "label": 0, "w": 1}]
        for model in ["LogisticRegression", "DecisionTreeClassifier"]:
            self.train(rows, ASSEMBLE, {model: {"weightCol": "w"}})
            self.assert_close(self.predict(rows)[0]["probability"], [0.25, 0.75], 1e-4)

    def test_naive_bayes_smooths_its_counts(self):
        self.train([{"x": 3, "y": 0, "label": 0}, {"x": 0, "y": 1, "label": 1}], ASSEMBLE, "NaiveBayes")
        self.assert_close(self.predict([{"x": 1, "y": 0}])[0]["probability"], [12 / 17, 5 / 17])

    def test_one_split_takes_any_set_of_categories(self):
        rows = [{"x": name, "y": 0, "label": int(name in "adf")} for name in "abcdefg" * 3]
        index = {"StringIndexer": {"inputCol": "x", "outputCol": "i"}}
        assemble = {"VectorAssembler": {"inputCols": ["y", "i"], "outputCol": "features"}}
        self.train(rows, index, assemble, {"DecisionTreeClassifier": {"maxDepth": 1}})
        self.assertEqual([result["prediction"] for result in self.predict(rows)], [row["label"] for row in rows])

    def test_trees_on_sparse_counts(self):
        rows = [{"x": " ".join(["w"] * count + ["z"]), "label": int(count in (0, 3))} for count in [0] * 6 + [1, 2, 3]]
        words = {"Tokenizer": {"inputCol": "x", "outputCol": "words"}}
        self.train(rows, words, {"HashingTF": {"inputCol": "words", "outputCol": "features"}}, "DecisionTreeClassifier")
        self.assertEqual([result["prediction"] for result in self.predict(rows)], [row["label"] for row in rows])

    def test_k_means_and_its_silhouette(self):
        rows = [{"x": x, "y": 0, "t": t} for x in (0, 1, 10, 12) for t in (True, False)]
        done = self.train(rows, ASSEMBLE, "KMeans", split={"column": "t"})
        expected = statistics.mean([1 - 1 / 122, 1 - 1 / 101, 1 - 4 / 90.5, 1 - 4 / 132.5])
        self.assert_close(self.metrics(done)["silhouette"], expected, 1e-6)

    def test_als_completes_a_matrix_of_low_rank(self):
        rows = [{"user": u, "item": i, "rating": (1 + u % 4) * (1 + i % 3) / 3} for u in range(30) for i in range(20)]
        for more in [{}, {"nonnegative": True}]:
            done = self.train(rows, {"ALS": {"rank": 2, "regParam": 0.01} | more}, split=HOLD_BACK)
            self.assertGreater(self.metrics(done)["r2"], 0.99)
        self.assertEqual(self.predict([{"user": 99, "item": 0}]), [{"prediction": "NaN"}])


class Command(ModelTest):
    def test_metrics_follow_from_the_predictions(self):
        taught = [{"x": 0, "y": 0, "kind": "no", "t": False}] * 2 + [{"x": 1, "y": 0, "kind": "yes", "t": False}]
        pairs = [(0, "no"), (0, "no"), (0, "no"), (1, "no"), (0, "yes"), (0, "yes"), (1, "yes")]
        rows = taught + [{"x": x, "y": 0, "kind": kind, "t": True} for x, kind in pairs]
        index = {"StringIndexer": {"inputCol": "kind", "outputCol": "label"}}
        done = self.train(rows, index, ASSEMBLE, "DecisionTreeClassifier", split={"column": "t"})
        self.assert_close(list(self.metrics(done).values()), [4 / 7, (4 * 2 / 3 + 3 * 0.4) / 7, 6.5 / 12], 1e-6)
        matrix = [line.split()[-3:] for line in done.stdout.splitlines()[-3:]]
        self.assertEqual(matrix, [["predicted", "no", "yes"], ["no", "3", "1"], ["yes", "2", "1"]])
        self.assertIn("3 rows to train on, and 7 to test", done.stderr)
        self.assertIn("stage 3 of 3, DecisionTreeClassifier", done.stderr)

    def test_the_seed_alone_decides_the_split_and_the_model(self):
        rows = points(lambda x, y: int(x > y), 40000)

        def run(seed, threads):
            arguments = ["--test-out", "held", "--threads", threads]
            self.train(rows, ASSEMBLE, "LogisticRegression", split={"seed": seed}, arguments=arguments)
            return self.lines("held"), (self.folder / "m.model").read_bytes()

        held, model = run(1, "1")
        self.assertAlmostEqual(len(held) / len(rows), 0.2, delta=0.01)
        self.assertEqual(len(list((self.folder / "held").iterdir())), 100)
        self.assertEqual(run(1, "3"), (held, model))
        other = run(2, "3")[0]
        self.assertAlmostEqual(len(set(other) & set(held)) / len(held), 0.2, delta=0.03)

    def test_a_faulty_file_is_refused_at_its_line(self):
        for stage, message in [
            ("LogisticRegresion", "did you mean `LogisticRegression`"),
            ({"LogisticRegression": {"maxIters": 3}}, "did you mean `maxIter`"),
            ({"LogisticRegression": {"regParam": -1}}, "`regParam` of LogisticRegression must be 0 or more"),
            ({"NaiveBayes": {"modelType": "normal"}}, "one of multinomial, bernoulli"),
            ({"LinearSVC": {"labelCol": "lable"}}, "did you mean `label`"),
            ({"PCA": VECTORS}, "needs the parameter `k`"),
            ({"Bucketizer": COLUMNS | {"splits": [1, 1, 2]}}, "each above the last"),
            ({"GeneralizedLinearRegression": {"link": "logit"}}, "one of identity, log, inverse"),
            ({"Imputer": {"inputCols": ["x", "y"], "outputCols": ["a"]}}, "as long as `inputCols`"),
            ({"Imputer": {"inputCol": "x", "outputCol": "y"}}, "COLUMN_ALREADY_EXISTS"),
        ]:
            with self.subTest(stage):
                errors = self.train(points(max, 5), ASSEMBLE, stage, status=2).stderr
                self.assertIn(message, errors)
                self.assertRegex(errors, r"train\.yaml:\d+")

    def test_unfit_rows_fail_and_leave_the_old_model(self):
        self.train(points(max, 5), ASSEMBLE, "LinearRegression")
        old = (self.folder / "m.model").read_bytes()
        for row, model, message in [
            ({"x": None}, "LinearRegression", "VectorAssembler finds a null in `x`"),
            ({"label": None}, "LinearRegression", "`label` is null"),
            ({"label": 0.5}, "LogisticRegression", "classes are whole numbers"),
            ({"label": 2}, "LinearSVC", "a column of 0 and 1"),
            ({"x": -1}, "NaiveBayes", "takes only 0 or more"),
            ({"label": -1}, {"GeneralizedLinearRegression": {"family": "poisson"}}, "holds -1"),
        ]:
            with self.subTest(message):
                rows = [{"x": 1, "y": 1, "label": 1}, {"x": 2, "y": 1, "label": 0} | row]
                self.assertIn(message, self.train(rows, ASSEMBLE, model, status=1).stderr)
        empty = self.train(points(max, 5), ASSEMBLE, "KMeans", sql="SELECT * FROM data WHERE x > 9", status=1)
        self.assertIn("no rows to train on", empty.stderr)
        self.assertEqual((self.folder / "m.model").read_bytes(), old)

    def test_one_row_is_enough_for_every_model(self):
        for model in re.findall(
            r"\w+",
            """LinearRegression GeneralizedLinearRegression LogisticRegression LinearSVC
                NaiveBayes DecisionTreeClassifier RandomForestClassifier GBTClassifier GBTRegressor""",
        ):
            with self.subTest(model):
                self.train([{"x": 1, "y": 2, "label": 1}], ASSEMBLE, model)
                self.assert_close(self.predict([{"x": 1, "y": 2}])[0]["prediction"], 1)
