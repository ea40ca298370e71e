#include "engine/ml/trees/binning.h"

#include <algorithm>
#include <cmath>

#include "engine/ml/search.h"

namespace weir::ml {
namespace {

using Counts = std::map<double, double>;

// Between the distinct values, so that the bins hold about as many rows each.
std::vector<double> Thresholds(const Counts& counts, double rows, size_t bins) {
  const double stride = rows / static_cast<double>(bins);
  std::vector<double> thresholds;
  double target = stride;
  double below = 0;
  double last = 0;
  for (const auto& [value, count] : counts) {
    if (below > 0 && (counts.size() <= bins || std::abs(below - target) < std::abs(below + count - target))) {
      thresholds.push_back(last / 2 + value / 2);
      target += stride;
    }
    below += count;
    last = value;
  }
  return thresholds;
}

std::vector<BinnedRows::Feature> ChooseBins(const Examples& examples, const Params& params, const Dataset& data) {
  size_t bins = std::min(params.Count("maxBins"), examples.rows);
  const Examples sample = examples.Sample(std::max<size_t>(bins * bins, 10000), params.seed());
  // Where a few sampled thresholds happen to fall can move a model's error by several percent.
  if (sample.rows < examples.rows && bins < 256) bins = std::min<size_t>(4 * bins, 256);
  const auto categories_of = [&, &column = params.Text("featuresCol")](size_t index) {
    return data.CategoriesOf(column, index);
  };
  std::vector<Counts> counts(examples.width);
  for (size_t row = 0; row < sample.rows; ++row) {
    const VectorView view = (*sample.parts[0].features)[row];
    for (size_t i = 0; i < view.size; ++i) ++counts[view.indices[i]][view.values[i]];
  }
  std::vector<BinnedRows::Feature> features;
  const auto rows = static_cast<double>(sample.rows);
  for (uint32_t index = 0; index < examples.width; ++index) {
    BinnedRows::Feature feature{.index = index, .categories = categories_of(index)};
    if (feature.categories == 0) {
      double absent = rows;
      for (const auto& [value, count] : counts[index]) absent -= count;
      if (absent > 0) counts[index][0] += absent;
      feature.thresholds = Thresholds(counts[index], rows, bins);
      if (feature.thresholds.empty()) continue;
      feature.omits_first_bin = absent > rows / 2 && feature.thresholds[0] >= 0;
    }
    features.push_back(std::move(feature));
  }
  return features;
}

}  // namespace

BinnedRows::BinnedRows(const Examples& examples, const Params& params, const Dataset& data)
    : features(ChooseBins(examples, params, data)), starts{0} {
  constexpr uint32_t kUnused = ~uint32_t{0};
  std::vector<uint32_t> place_of(examples.width, kUnused);
  std::vector<uint32_t> in_every_row;
  for (uint32_t place = 0; place < features.size(); ++place) {
    (features[place].omits_first_bin ? place_of[features[place].index] : in_every_row.emplace_back()) = place;
  }
  const auto add = [this](uint32_t place, double value) {
    const Feature& feature = features[place];
    const double bin = feature.categories > 0 ? value : static_cast<uint32_t>(BinOf(feature.thresholds, value));
    if (bin == 0 && feature.omits_first_bin) return;
    places.push_back(place);
    bins.push_back(static_cast<float>(bin));
  };
  places.reserve(examples.rows * in_every_row.size());
  bins.reserve(places.capacity());
  for (const Examples::Part& part : examples.parts) {
    for (size_t row = 0; row < part.rows(); ++row) {
      // The row's own features are merged with those that no row may omit.
      const VectorView view = (*part.features)[row];
      size_t next = 0;
      const auto add_below = [&](size_t index) {
        for (; next < view.size && view.indices[next] < index; ++next) {
          if (place_of[view.indices[next]] != kUnused) add(place_of[view.indices[next]], view.values[next]);
        }
      };
      for (const uint32_t place : in_every_row) {
        add_below(features[place].index);
        add(place, next < view.size && view.indices[next] == features[place].index ? view.values[next++] : 0);
      }
      add_below(examples.width);
      starts.push_back(places.size());
    }
  }
}

}  // namespace weir::ml
