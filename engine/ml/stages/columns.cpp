// Stages that fill in numeric columns, and gather them into vectors.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/ml/dataset.h"

namespace weir::ml {
namespace {

// The least of the commonest.
double Mode(std::vector<double> numbers) {
  std::ranges::sort(numbers);
  std::span<const double> longest;
  for (auto run = numbers.begin(); run != numbers.end();) {
    const auto end = std::upper_bound(run, numbers.end(), *run);
    if (static_cast<size_t>(end - run) > longest.size()) longest = {run, end};
    run = end;
  }
  return longest[0];
}

double Median(std::vector<double> numbers) {
  const auto middle = numbers.begin() + static_cast<ptrdiff_t>((numbers.size() - 1) / 2);
  std::nth_element(numbers.begin(), middle, numbers.end());
  return *middle;
}

FittedStage FitImputer(const Params& params, Dataset& data) {
  const double missing = params.Number("missingValue");
  std::vector<double> present;
  for (const Frame& part : data.parts) {
    const ColumnPtr numbers = part.Numbers(params.Text("inputCol"));
    for (size_t row = 0; row < part.rows(); ++row) {
      const auto number = numbers->Get<double>(row);
      if (!numbers->IsNull(row) && !std::isnan(number) && number != missing) present.push_back(number);
    }
  }
  if (present.empty()) {
    Fail("INVALID_TRAINING_DATA", fmt::format("`{}` has no value to fill its gaps from", params.Text("inputCol")));
  }
  const std::string& strategy = params.Text("strategy");
  if (strategy == "mode") return {params, {{"surrogate", {Mode(std::move(present))}}}};
  if (strategy == "median") return {params, {{"surrogate", {Median(std::move(present))}}}};
  return {params, {{"surrogate", {std::reduce(present.begin(), present.end()) / static_cast<double>(present.size())}}}};
}

class Imputer final : public ColumnStage {
 public:
  explicit Imputer(const FittedStage& fitted)
      : ColumnStage(fitted.params),
        missing_(fitted.params.Number("missingValue")),
        surrogate_(fitted.Array("surrogate", 1)[0]) {}

  void Apply(Frame& frame) const override {
    const ColumnPtr numbers = frame.Numbers(input_);
    MutableColumnPtr filled = Column::Make(TypeId::kDouble, frame.rows());
    for (size_t row = 0; row < frame.rows(); ++row) {
      const auto number = numbers->Get<double>(row);
      const bool is_missing = std::isnan(missing_) ? std::isnan(number) : number == missing_;
      filled->Set(row, numbers->IsNull(row) || is_missing ? surrogate_ : number);
    }
    // As in Spark, the column keeps its type, so the mean of integers loses its fraction.
    const Type type = frame.Values(input_)->type();
    frame.Set(output_, type.IsNumeric() ? CastColumn(filled, type) : filled);
  }

 private:
  double missing_;
  double surrogate_;
};

FittedStage FitVectorAssembler(const Params& params, Dataset& data) {
  std::vector<size_t> categories;
  const Frame& first = data.parts.at(0);
  for (const std::string& input : params.Texts("inputCols")) {
    const size_t width = first.HoldsVectors(input) ? first.VectorsOrNulls(input)->width : 1;
    for (size_t feature = 0; feature < width; ++feature) categories.push_back(data.CategoriesOf(input, feature));
  }
  data.categories[params.Text("outputCol")] = std::move(categories);
  return {params};
}

class VectorAssembler final : public Stage {
 public:
  explicit VectorAssembler(const FittedStage& fitted)
      : inputs_(fitted.params.Texts("inputCols")), output_(fitted.params.Text("outputCol")), invalid_(fitted.params) {}

  void Apply(Frame& frame) const override {
    std::vector<VectorsPtr> inputs;
    Selection skipped;
    for (const std::string& name : inputs_) {
      inputs.push_back(frame.HoldsVectors(name) ? ReadVectors(frame, name, skipped)
                                                : ReadNumbers(frame, name, skipped));
    }
    size_t width = 0;
    for (const VectorsPtr& input : inputs) width += input->width;
    const bool dense = std::ranges::all_of(inputs, &Vectors::dense);
    frame.Set(output_, dense ? JoinDense(inputs, frame.rows(), width) : JoinSparse(inputs, frame.rows(), width));
    std::ranges::sort(skipped);
    frame.DropRows(skipped);
  }

 private:
  // Both give NaN for a null.
  VectorsPtr ReadNumbers(const Frame& frame, const std::string& name, Selection& skipped) const {
    const ColumnPtr numbers = frame.Numbers(name);
    Vectors vectors = Vectors::Dense(frame.rows(), 1);
    for (size_t row = 0; row < frame.rows(); ++row) {
      const double number = vectors.values[row] = numbers->IsNull(row) ? NAN : numbers->Get<double>(row);
      if (std::isnan(number)) invalid_.Handle(row, name, numbers->IsNull(row) ? "a null" : "NaN", skipped);
    }
    return std::make_shared<const Vectors>(std::move(vectors));
  }

  VectorsPtr ReadVectors(const Frame& frame, const std::string& name, Selection& skipped) const {
    VectorsPtr given = frame.VectorsOrNulls(name);
    for (size_t row = 0; row < given->nulls.size(); ++row) {
      if (given->IsNull(row)) invalid_.Handle(row, name, "a null", skipped);
    }
    if (given->nulls.empty() || !invalid_.keeps()) return given;
    Vectors filled = Vectors::Sparse(given->width);
    for (size_t row = 0; row < given->rows; ++row) {
      for (size_t i = 0; given->IsNull(row) && i < given->width; ++i) filled.Add(i, NAN);
      given->IsNull(row) ? filled.EndRow() : filled.AddRow((*given)[row]);
    }
    return std::make_shared<const Vectors>(std::move(filled));
  }

  static Vectors JoinDense(std::span<const VectorsPtr> inputs, size_t rows, size_t width) {
    Vectors joined = Vectors::Dense(rows, width);
    size_t feature = 0;
    for (const VectorsPtr& input : inputs) {
      for (size_t i = 0; i < input->width; ++i, ++feature) {
        for (size_t row = 0; row < rows; ++row) joined.DenseRow(row)[feature] = input->values[row * input->width + i];
      }
    }
    return joined;
  }

  static Vectors JoinSparse(std::span<const VectorsPtr> inputs, size_t rows, size_t width) {
    Vectors joined = Vectors::Sparse(width);
    size_t count = 0;
    for (const VectorsPtr& input : inputs) count += input->values.size();
    joined.rows = rows;
    joined.indices.resize(count);
    joined.values.resize(count);
    joined.starts.resize(rows + 1);
    uint32_t next = 0;
    for (size_t row = 0; row < rows; ++row) {
      uint32_t first_feature = 0;
      for (const VectorsPtr& input : inputs) {
        const VectorView view = (*input)[row];
        for (size_t i = 0; i < view.size; ++i, ++next) {
          joined.indices[next] = first_feature + view.indices[i];
          joined.values[next] = view.values[i];
        }
        first_feature += static_cast<uint32_t>(input->width);
      }
      joined.starts[row + 1] = next;
    }
    return joined;
  }

  std::vector<std::string> inputs_;
  std::string output_;
  InvalidPolicy invalid_;
};

}  // namespace

void AddColumnStages(std::vector<StageKind>& kinds) {
  kinds.push_back({"Imputer", "ImputerModel", Task::kFeatures,
                   "inputCol! outputCol! inputCols outputCols strategy=mean|median|mode missingValue=NaN relativeError",
                   FitImputer, MakeStage<Imputer>});
  kinds.push_back({"VectorAssembler", "VectorAssembler", Task::kFeatures,
                   "inputCols! outputCol! handleInvalid=error|skip|keep", FitVectorAssembler,
                   MakeStage<VectorAssembler>});
}

}  // namespace weir::ml
