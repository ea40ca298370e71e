#pragma once

#include "engine/core/thread_pool.h"
#include "engine/ml/stage.h"

// Rows in memory, as training sees them.
namespace weir::ml {

// Who follows the training. From its own thread.
struct TrainingObserver {
  std::function<void(const std::string&)> status = [](const std::string&) {};  // Each replaces the last.
  std::function<void(const std::string&)> say = [](const std::string&) {};
};

class Dataset {
 public:
  std::vector<Frame> parts;
  ThreadPool& pool;
  TrainingObserver observer;
  // For the columns that stages have made: how many categories each number or feature has, or 0 for a quantity.
  std::map<std::string, std::vector<size_t>, std::less<>> categories;

  size_t rows() const;
  size_t CategoriesOf(std::string_view column, size_t feature = 0) const;
  void ReportStep(std::string_view unit, size_t step, size_t steps) const;  // `step` counts from 0.
};

// Vectors, with a label and a weight for each.
struct Examples {
  struct Part {
    VectorsPtr features;
    std::vector<double> labels;  // Empty if there are none.
    std::vector<double> weights;
    std::vector<double> offsets;  // Empty if there are none.
    size_t first_row = 0;

    size_t rows() const { return features->rows; }
  };

  std::vector<Part> parts;
  ThreadPool& pool;
  size_t width = 0;
  size_t rows = 0;
  double total_weight = 0;

  // The vectors of one column, as they are.
  static Examples OfColumn(const Dataset& data, std::string_view column);
  // The columns that a model's parameters name. Throws unless all are finite.
  static Examples ForModel(const Dataset& data, const Params& params);

  // Each part adds to `size` sums. They are added in an order that does not depend on the number of threads.
  std::vector<double> Sum(size_t size, const std::function<void(const Part&, double* sums)>& add) const;
  // About so many, or all, in one part.
  Examples Sample(size_t wanted, uint64_t seed) const;
};

// The numbers of a column. Throws unless all are finite.
std::vector<double> FiniteNumbers(const Frame& frame, std::string_view column);
// Throws unless the label is 0, 1, 2...
size_t ClassOf(double label, std::string_view column);
// The total weight of each class. There are at least two.
std::vector<double> ClassWeights(const Examples& examples, const Params& params);
// Throws if there are more than two.
void RequireTwoClasses(std::span<const double> class_weights, const Params& params);

// Of each feature, by weight.
struct Moments {
  std::vector<double> means;
  std::vector<double> variances;   // Of the population.
  std::vector<double> deviations;  // Of the sample.
  std::vector<double> centres;     // The mean if no row leaves the feature out, else 0.

  explicit Moments(const Examples& examples);
};

// The sums of the products of each two among a row's features less their `centres`, then 1, then its target, by
// weight: the upper triangle of a square of `width + 2`, row by row. `adjust` may change the targets and weights.
using AdjustTargets = std::function<void(const Examples::Part&, std::span<double> targets, std::span<double> weights)>;
inline constexpr size_t kMaxProductWidth = 4096;
std::vector<double> SumProducts(const Examples& examples, std::span<const double> centres,
                                const AdjustTargets& adjust = {});

}  // namespace weir::ml
