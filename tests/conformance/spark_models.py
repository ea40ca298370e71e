"""Runs the `pipeline` of a training file in MLlib."""

from __future__ import annotations

from typing import Any

from pyspark.ml import Pipeline, classification, clustering, evaluation, feature, recommendation, regression

Spec = dict[str, Any]
MODULES = [feature, classification, regression, clustering, recommendation]


def fit(pipeline: list[Spec], rows: Any) -> Any:
    stages = []
    for stage in pipeline:
        ((name, parameters),) = stage.items()
        stages.append(next(getattr(module, name) for module in MODULES if hasattr(module, name))(**parameters))
    return Pipeline(stages=stages).fit(rows)


def metrics_of(model: Any, scored: Any) -> dict[str, float]:
    last = model.stages[-1]
    if isinstance(last, clustering.KMeansModel):
        measure = "cosine" if last.getDistanceMeasure() == "cosine" else "squaredEuclidean"
        return {"silhouette": evaluation.ClusteringEvaluator(distanceMeasure=measure).evaluate(scored)}
    label = last.getLabelCol() if last.hasParam("labelCol") else "rating"
    if isinstance(last, classification.ClassificationModel):
        evaluators = dict.fromkeys(["accuracy", "f1"], evaluation.MulticlassClassificationEvaluator)
        if last.numClasses == 2:
            score = "probability" if last.hasParam("probabilityCol") else "rawPrediction"
            evaluators["areaUnderROC"] = lambda **keys: evaluation.BinaryClassificationEvaluator(
                rawPredictionCol=score, numBins=0, **keys
            )
    else:
        evaluators = dict.fromkeys(["rmse", "r2"], evaluation.RegressionEvaluator)
    return {name: make(metricName=name, labelCol=label).evaluate(scored) for name, make in evaluators.items()}


def predictions_of(scored: Any) -> list[Spec]:
    columns = [name for name in ["id", "prediction", "probability", "rawPrediction"] if name in scored.columns]
    return [
        {name: value.toArray().tolist() if hasattr(value, "toArray") else value for name, value in row.asDict().items()}
        for row in scored.select(columns).collect()
    ]
