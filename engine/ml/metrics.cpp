#include "engine/ml/metrics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/ml/models/kmeans.h"

namespace weir::ml {
namespace {

std::vector<double> Predictions(const Params& model, const Dataset& data) {
  std::vector<double> all;
  for (const Frame& part : data.parts) {
    const ColumnPtr numbers = part.Numbers(model.Text("predictionCol"));
    all.insert(all.end(), numbers->values<double>(), numbers->values<double>() + part.rows());
  }
  return all;
}

std::vector<double> Labels(const std::string& column, const Dataset& data) {
  std::vector<double> all;
  for (const Frame& part : data.parts) std::ranges::copy(FiniteNumbers(part, column), std::back_inserter(all));
  return all;
}

// The chance that a positive row has a higher score than a negative one, with ties counting half.
double AreaUnderRoc(const Params& model, const Dataset& data, std::span<const double> labels) {
  const std::string probability = model.TextOrEmpty("probabilityCol");
  std::vector<double> scores[2];
  const double* label = labels.data();
  for (const Frame& part : data.parts) {
    const VectorsPtr pairs = part.Features(probability.empty() ? model.Text("rawPredictionCol") : probability, 2);
    for (size_t row = 0; row < part.rows(); ++row, ++label) {
      if (!std::isnan((*pairs)[row].values[1])) scores[*label == 1].push_back((*pairs)[row].values[1]);
    }
  }
  for (std::vector<double>& of_class : scores) std::ranges::sort(of_class);
  size_t below = 0;
  size_t not_above = 0;
  double wins = 0;
  for (const double positive : scores[1]) {
    while (below < scores[0].size() && scores[0][below] < positive) ++below;
    while (not_above < scores[0].size() && scores[0][not_above] <= positive) ++not_above;
    wins += static_cast<double>(below + not_above) / 2;
  }
  return wins / static_cast<double>(scores[0].size()) / static_cast<double>(scores[1].size());
}

Metrics OfClassifier(const Params& model, const Dataset& data) {
  const std::vector<double> labels = Labels(model.Text("labelCol"), data);
  const std::vector<double> predictions = Predictions(model, data);
  const size_t known = data.parts[0].Features(model.Text("rawPredictionCol"))->width;
  size_t classes = known;
  for (const double label : labels) classes = std::max(classes, ClassOf(label, model.Text("labelCol")) + 1);
  Metrics metrics{.confusion = std::vector(classes, std::vector<uint64_t>(classes))};
  for (size_t row = 0; row < labels.size(); ++row) {
    ++metrics.confusion[static_cast<size_t>(labels[row])][static_cast<size_t>(predictions[row])];
  }
  double right = 0;
  double f1 = 0;  // Of each class, weighted by its rows.
  for (size_t each = 0; each < classes; ++each) {
    double actual = 0;
    double predicted = 0;
    for (size_t other = 0; other < classes; ++other) {
      actual += static_cast<double>(metrics.confusion[each][other]);
      predicted += static_cast<double>(metrics.confusion[other][each]);
    }
    const auto hits = static_cast<double>(metrics.confusion[each][each]);
    right += hits;
    if (hits > 0) f1 += actual * 2 * hits / (actual + predicted);
  }
  const auto rows = static_cast<double>(labels.size());
  metrics.values = {{"accuracy", right / rows}, {"f1", f1 / rows}};
  if (known == 2) metrics.values.emplace_back("areaUnderROC", AreaUnderRoc(model, data, labels));
  return metrics;
}

Metrics OfRegressor(const Params& model, const Dataset& data) {
  const std::string& column = model.Text(model.Has("labelCol") ? "labelCol" : "ratingCol");
  if (column.empty()) return {};
  const std::vector<double> labels = Labels(column, data);
  const std::vector<double> predictions = Predictions(model, data);
  double rows = 0;
  double mean = 0;
  double spread = 0;
  double errors = 0;
  for (size_t row = 0; row < labels.size(); ++row) {
    if (std::isnan(predictions[row])) continue;
    const double gap = labels[row] - mean;
    mean += gap / ++rows;
    spread += gap * (labels[row] - mean);
    errors += (labels[row] - predictions[row]) * (labels[row] - predictions[row]);
  }
  if (const size_t lost = labels.size() - static_cast<size_t>(rows); lost > 0) {
    data.observer.say(fmt::format("note: the metrics leave out {} test rows whose prediction is NaN", lost));
  }
  return {{{"rmse", std::sqrt(errors / rows)}, {"r2", 1 - errors / spread}}};
}

// By squared distances, whose mean to a cluster follows from that cluster's sums.
Metrics OfClustering(const Params& model, const Dataset& data) {
  Examples examples = Examples::OfColumn(data, model.Text("featuresCol"));
  for (Examples::Part& part : examples.parts) {
    if (model.Text("distanceMeasure") == "cosine") part.features = Directions(*part.features);
  }
  const std::vector<double> clusters = Predictions(model, data);
  const size_t width = examples.width;
  const size_t stride = width + 2;  // The sum of its points, of their squared norms, and their count.
  const size_t count = model.Count("k");
  const auto cluster_of = [&](const Examples::Part& part, size_t row) {
    return static_cast<size_t>(clusters[part.first_row + row]);
  };
  const std::vector<double> sums = examples.Sum(count * stride, [&](const Examples::Part& part, double* to) {
    for (size_t row = 0; row < part.rows(); ++row) {
      double* of_cluster = to + cluster_of(part, row) * stride;
      (*part.features)[row].AddTo(of_cluster, 1);
      of_cluster[width] += (*part.features)[row].SquaredNorm();
      of_cluster[width + 1] += 1;
    }
  });
  const auto silhouette = [&](VectorView point, size_t own) {
    const double norm = point.SquaredNorm();
    double inside = NAN;
    double outside = INFINITY;
    for (size_t each = 0; each < count; ++each) {
      const double* of_cluster = &sums[each * stride];
      const double size = of_cluster[width + 1];
      const double total = size * norm + of_cluster[width] - 2 * point.Dot(of_cluster);
      if (each == own && size > 1) inside = total / (size - 1);
      if (each != own && size > 0) outside = std::min(outside, total / size);
    }
    return std::isnan(inside) || inside == outside ? 0 : (outside - inside) / std::max(inside, outside);
  };
  const std::vector<double> total = examples.Sum(1, [&](const Examples::Part& part, double* to) {
    for (size_t row = 0; row < part.rows(); ++row) *to += silhouette((*part.features)[row], cluster_of(part, row));
  });
  return {{{"silhouette", total[0] / examples.total_weight}}};
}

}  // namespace

Metrics Evaluate(const Params& model, const Dataset& scored) {
  const Task task = model.kind().task;
  return (task == Task::kClassification ? OfClassifier
          : task == Task::kRegression   ? OfRegressor
                                        : OfClustering)(model, scored);
}

}  // namespace weir::ml
