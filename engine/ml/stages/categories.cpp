// Stages that make and take category numbers.
#include <algorithm>
#include <cmath>

#include "engine/core/text.h"
#include "engine/ml/dataset.h"
#include "engine/ml/search.h"
#include "engine/ml/stages/word_index.h"

namespace weir::ml {
namespace {

FittedStage FitStringIndexer(const Params& params, Dataset& data) {
  std::vector<WordMap> counts(data.pool.size());
  std::vector<ColumnPtr> columns(data.parts.size());
  data.pool.ParallelFor(data.parts.size(), [&](size_t index, size_t worker) {
    const ColumnPtr texts = columns[index] = data.parts[index].Texts(params.Text("inputCol"));
    for (size_t row = 0; row < texts->size(); ++row) {
      if (!texts->IsNull(row)) ++counts[worker][texts->Get<std::string_view>(row)];
    }
  });
  for (size_t worker = 1; worker < counts.size(); ++worker) {
    for (const auto& [label, count] : counts[worker]) counts[0][label] += count;
  }
  const std::string& order = params.Text("stringOrderType");
  const int64_t by_count = order == "frequencyDesc" ? -1 : order == "frequencyAsc" ? 1 : 0;
  std::vector<std::pair<int64_t, std::string>> sorted;
  for (const auto& [label, count] : counts[0]) sorted.emplace_back(by_count * static_cast<int64_t>(count), label);
  std::ranges::sort(sorted);
  if (order == "alphabetDesc") std::ranges::reverse(sorted);

  FittedStage fitted{params};
  for (auto& [rank, label] : sorted) fitted.labels.push_back(std::move(label));
  data.categories[params.Text("outputCol")] = {sorted.size() + InvalidPolicy(params).keeps()};
  return fitted;
}

class StringIndexer final : public ColumnStage {
 public:
  explicit StringIndexer(const FittedStage& fitted)
      : ColumnStage(fitted.params), invalid_(fitted.params), labels_(fitted.labels) {}

  void Apply(Frame& frame) const override {
    const ColumnPtr texts = frame.Texts(input_);
    MutableColumnPtr indices = Column::Make(TypeId::kDouble, frame.rows());
    Selection skipped;
    for (size_t row = 0; row < frame.rows(); ++row) {
      const auto text = texts->Get<std::string_view>(row);
      const size_t index = texts->IsNull(row) ? labels_.size() : labels_.Find(text);
      indices->Set(row, static_cast<double>(index));
      if (index < labels_.size() || invalid_.keeps()) continue;
      invalid_.Handle(row, input_, texts->IsNull(row) ? "a null" : "the unseen label " + Quoted(text), skipped);
    }
    frame.Set(output_, std::move(indices));
    frame.DropRows(skipped);
  }

 private:
  InvalidPolicy invalid_;
  WordIndex labels_;
};

class IndexToString final : public ColumnStage {
 public:
  explicit IndexToString(const FittedStage& fitted)
      : ColumnStage(fitted.params), labels_(std::make_shared<const Params::Items>(fitted.params.Texts("labels"))) {}

  void Apply(Frame& frame) const override {
    const std::vector<double> indices = FiniteNumbers(frame, input_);
    MutableColumnPtr texts = Column::Make(TypeId::kString, frame.rows());
    texts->Retain(labels_);
    for (size_t row = 0; row < frame.rows(); ++row) {
      if (indices[row] < 0 || indices[row] >= static_cast<double>(labels_->size())) {
        Fail("INVALID_MODEL_INPUT", fmt::format("IndexToString has no label for {} in `{}`", indices[row], input_));
      }
      texts->Set<std::string_view>(row, (*labels_)[static_cast<size_t>(indices[row])]);
    }
    frame.Set(output_, std::move(texts));
  }

 private:
  std::shared_ptr<const Params::Items> labels_;
};

FittedStage FitOneHotEncoder(const Params& params, Dataset& data) {
  const std::string& input = params.Text("inputCol");
  auto size = static_cast<double>(data.CategoriesOf(input));
  if (size > 0) return {params, {{"size", {size}}}};
  for (const Frame& part : data.parts) {
    const ColumnPtr numbers = part.Numbers(input);
    for (size_t row = 0; row < part.rows(); ++row) {
      if (numbers->IsNull(row)) continue;
      const auto number = numbers->Get<double>(row);
      if (number < 0 || number >= Vectors::kMaxWidth - 1 || number != std::floor(number)) {
        Fail("INVALID_TRAINING_DATA", fmt::format("`{}` holds {}, which is no category's number", input, number),
             "number the categories with a StringIndexer");
      }
      size = std::max(size, number + 1);
    }
  }
  return {params, {{"size", {std::max(size, 1.0)}}}};
}

class OneHotEncoder final : public ColumnStage {
 public:
  explicit OneHotEncoder(const FittedStage& fitted)
      : ColumnStage(fitted.params),
        invalid_(fitted.params),
        size_(fitted.Count("size", Vectors::kMaxWidth)),
        width_(size_ + invalid_.keeps() - fitted.params.Boolean("dropLast")) {
    fitted.Expect(size_ > 0, "size");
  }

  void Apply(Frame& frame) const override {
    const ColumnPtr numbers = frame.Numbers(input_);
    Vectors vectors = Vectors::Sparse(width_);
    vectors.indices.resize(frame.rows());
    vectors.starts.resize(frame.rows() + 1);
    vectors.rows = frame.rows();
    if (numbers->nulls() != nullptr) vectors.nulls.assign(numbers->nulls(), numbers->nulls() + frame.rows());
    uint32_t count = 0;
    for (size_t row = 0; row < frame.rows(); ++row) {
      const size_t index = numbers->IsNull(row) ? width_ : IndexOf(numbers->Get<double>(row));
      vectors.indices[count] = static_cast<uint32_t>(index);
      vectors.starts[row + 1] = count += index < width_;
    }
    vectors.indices.resize(count);
    vectors.values.assign(count, 1);
    frame.Set(output_, std::move(vectors));
  }

 private:
  size_t IndexOf(double number) const {
    if (number >= 0 && number < static_cast<double>(size_)) return static_cast<uint32_t>(number);
    Selection none;
    if (!invalid_.keeps()) invalid_.Handle(0, input_, fmt::format("the unseen category {}", number), none);
    return size_;
  }

  InvalidPolicy invalid_;
  size_t size_;
  size_t width_;
};

void CheckBucketizer(const Params& params) {
  const std::vector<double> splits = params.Numbers("splits");
  const bool ascends = std::ranges::adjacent_find(splits, [](double a, double b) { return !(a < b); }) == splits.end();
  if (splits.size() < 3 || !ascends) params.Reject("splits", "three or more numbers, each above the last");
}

FittedStage FitBucketizer(const Params& params, Dataset& data) {
  data.categories[params.Text("outputCol")] = {params.Texts("splits").size() - 1 + InvalidPolicy(params).keeps()};
  return {params};
}

class Bucketizer final : public ColumnStage {
 public:
  explicit Bucketizer(const FittedStage& fitted)
      : ColumnStage(fitted.params), invalid_(fitted.params), splits_(fitted.params.Numbers("splits")) {}

  void Apply(Frame& frame) const override {
    const ColumnPtr numbers = frame.Numbers(input_);
    MutableColumnPtr buckets = Column::Make(TypeId::kDouble, frame.rows());
    buckets->AddNullsOf(*numbers);
    Selection skipped;
    for (RowIndex row = 0; row < frame.rows(); ++row) {
      const auto number = numbers->Get<double>(row);
      if (numbers->IsNull(row)) {
        if (invalid_.skips()) skipped.push_back(row);
      } else if (std::isnan(number)) {
        invalid_.Handle(row, input_, "NaN", skipped);
        buckets->Set(row, static_cast<double>(splits_.size() - 1));
      } else {
        buckets->Set(row, BucketOf(number));
      }
    }
    frame.Set(output_, std::move(buckets));
    frame.DropRows(skipped);
  }

 private:
  double BucketOf(double number) const {
    if (number < splits_.front() || number > splits_.back()) {
      Fail("INVALID_MODEL_INPUT", fmt::format("`{}` holds {}, which is outside Bucketizer's splits", input_, number),
           "begin the splits with -.inf, and end them with .inf");
    }
    const std::span inner(splits_.begin() + 1, splits_.end() - 1);
    return static_cast<double>(CountLeading(inner, [number](double split) { return split <= number; }));
  }

  InvalidPolicy invalid_;
  std::vector<double> splits_;
};

}  // namespace

void AddCategoryStages(std::vector<StageKind>& kinds) {
  const std::string columns = "inputCol! outputCol! inputCols outputCols ";
  kinds.push_back({"StringIndexer", "StringIndexerModel", Task::kFeatures,
                   columns + "handleInvalid=error|skip|keep "
                             "stringOrderType=frequencyDesc|frequencyAsc|alphabetDesc|alphabetAsc",
                   FitStringIndexer, MakeStage<StringIndexer>});
  kinds.push_back({"IndexToString", "IndexToString", Task::kFeatures, "inputCol! outputCol! labels!", nullptr,
                   MakeStage<IndexToString>});
  kinds.push_back({"OneHotEncoder", "OneHotEncoderModel", Task::kFeatures,
                   columns + "handleInvalid=error|keep dropLast=true|false", FitOneHotEncoder,
                   MakeStage<OneHotEncoder>});
  kinds.push_back({"Bucketizer", "Bucketizer", Task::kFeatures,
                   columns + "splits! splitsArray handleInvalid=error|skip|keep", FitBucketizer, MakeStage<Bucketizer>,
                   CheckBucketizer});
}

}  // namespace weir::ml
