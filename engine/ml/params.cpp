#include "engine/ml/params.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <cmath>

#include "engine/core/text.h"
#include "engine/ml/stage.h"
#include "engine/values/number_text.h"

namespace weir::ml {
namespace {

constexpr double kAny = INFINITY;
constexpr double kTiny = 1e-300;

// What a parameter of one name may be, in any stage.
struct Rule {
  enum class Form : uint8_t { kNumber, kInteger, kNumbers, kTexts };

  std::string_view names;
  Form form;
  double least = -kAny;
  double most = kAny;
  std::string_view expected;
};

using enum Rule::Form;
constexpr Rule kRules[] = {
    {"inputCols outputCols stopWords labels splitsArray", kTexts},
    {"splits", kNumbers, -kAny, kAny, "a list of numbers"},
    {"thresholds", kNumbers, 0, 1e300, "a list of numbers, none negative"},
    {"missingValue min max linkPower threshold", kNumber, -kAny, kAny, "a number"},
    {"regParam tol smoothing alpha minInfoGain variancePower maxBlockSizeInMB", kNumber, 0, 1e300, "0 or more"},
    {"elasticNetParam relativeError", kNumber, 0, 1, "from 0 to 1"},
    {"minWeightFractionPerNode", kNumber, 0, 0.5, "from 0 to 0.5"},
    {"stepSize subsamplingRate", kNumber, kTiny, 1, "above 0, and at most 1"},
    {"epsilon", kNumber, 1, 1e300, "above 1"},
    {"seed", kInteger, -kAny, kAny, "a whole number"},
    {"maxIter minDocFreq", kInteger, 0, 1e9, "a whole number, 0 or more"},
    {"minInstancesPerNode", kInteger, 1, 1e9, "a whole number, 1 or more"},
    {"k numTrees", kInteger, 1, 1e4, "a whole number from 1 to 10000"},
    {"rank", kInteger, 1, 1000, "a whole number from 1 to 1000"},
    {"maxDepth", kInteger, 0, 30, "a whole number from 0 to 30"},
    {"maxBins", kInteger, 2, 65536, "a whole number from 2 to 65536"},
    {"numFeatures", kInteger, 1, Vectors::kMaxWidth, "a whole number from 1 to 16777216"},
};

std::vector<std::string> SplitText(std::string_view text, char separator) {
  return absl::StrSplit(absl::string_view(text.data(), text.size()), separator, absl::SkipEmpty());
}

const Rule* RuleFor(const std::string& name) {
  static const auto rules = [] {
    std::map<std::string, const Rule*> by_name;
    for (const Rule& rule : kRules) {
      for (const std::string& each : SplitText(rule.names, ' ')) by_name[each] = &rule;
    }
    return by_name;
  }();
  const auto found = rules.find(name);
  return found == rules.end() ? nullptr : found->second;
}

// One word of StageKind::params.
struct Declaration {
  std::string name;
  bool required = false;
  bool is_choice = false;
  std::vector<std::string> values;
};

std::vector<Declaration> DeclarationsOf(const StageKind& kind) {
  std::vector<Declaration> declarations;
  for (const std::string& word : SplitText(kind.params, ' ')) {
    const size_t end = std::min(word.find_first_of("!="), word.size());
    const std::string_view values = std::string_view(word).substr(std::min(end + 1, word.size()));
    declarations.push_back(
        {word.substr(0, end), word.ends_with('!'), word.find('|') != std::string::npos, SplitText(values, '|')});
  }
  return declarations;
}

// Infinity and NaN may be spelled as in YAML, in Java, or in Spark's saved models.
std::optional<double> ReadNumber(std::string_view text) {
  std::string word = AsciiLower(text);
  std::erase_if(word, [](char c) { return c == '.' || c == '+' || c == '-'; });
  if (word == "inf" || word == "infinity") return text.starts_with('-') ? -kAny : kAny;
  return word == "nan" ? std::optional<double>(NAN) : ParseDouble(text);
}

bool Obeys(const Rule& rule, const std::string& item) {
  if (rule.form == kTexts) return true;
  const std::optional<double> number = ReadNumber(item);
  if (!number || (rule.form == kInteger && !ParseInteger(item))) return false;
  return rule.least == -kAny || (*number >= rule.least && *number <= rule.most);
}

// What the items should have been, or nothing if they are fit. A choice gets its declared spelling.
std::string Check(const Declaration& declaration, Params::Items& items) {
  const Rule* rule = RuleFor(declaration.name);
  const bool is_list = rule != nullptr && (rule->form == kNumbers || rule->form == kTexts);
  if (!is_list && items.size() != 1) return "a single value";
  if (rule != nullptr) {
    const bool fit = std::ranges::all_of(items, [&](const std::string& item) { return Obeys(*rule, item); });
    return fit ? "" : std::string(rule->expected);
  }
  if (!declaration.is_choice) return "";
  for (const std::string& choice : declaration.values) {
    if (!EqualsIgnoringCase(choice, items[0])) continue;
    items[0] = choice;
    return "";
  }
  return "one of " + JoinText(declaration.values, ", ");
}

}  // namespace

bool Params::Takes(std::string_view name) const {
  return std::ranges::any_of(DeclarationsOf(*kind_),
                             [&](const Declaration& each) { return EqualsIgnoringCase(each.name, name); });
}

void Params::Set(std::string_view name, Items items, const Location& name_location, const Location& location) {
  std::vector<std::string> known;
  for (const Declaration& declaration : DeclarationsOf(*kind_)) {
    known.push_back(declaration.name);
    if (!EqualsIgnoringCase(declaration.name, name)) continue;
    const std::string expected = Check(declaration, items);
    if (!expected.empty()) Params(*kind_, location).Reject(declaration.name, expected);
    values_[declaration.name] = std::move(items);
    return;
  }
  FailAt(name_location, "UNKNOWN_PARAMETER", fmt::format("{} has no parameter `{}`", kind_->name, name),
         SuggestName(name, known));
}

std::vector<Params> Params::SplitByColumn() const {
  if (!Has("inputCols") || !Takes("outputCols")) return {*this};
  const size_t count = Texts("inputCols").size();
  if (count == 0) Reject("inputCols", "a list of columns");
  std::vector<Params> each(count, *this);
  for (const auto& [many, one] :
       {std::pair{"inputCols", "inputCol"}, {"outputCols", "outputCol"}, {"splitsArray", "splits"}}) {
    if (!Takes(many)) continue;
    if (Texts(many).size() != count) Reject(many, "as long as `inputCols`");
    for (size_t i = 0; i < count; ++i) {
      const std::string& item = Texts(many)[i];
      each[i].values_.erase(many);
      each[i].Set(one, RuleFor(one) != nullptr ? SplitText(item, ',') : Items{item}, location_, location_);
    }
  }
  return each;
}

std::vector<Params> Params::Complete() const {
  std::vector<Params> stages = SplitByColumn();
  for (Params& stage : stages) {
    for (const Declaration& declaration : DeclarationsOf(*kind_)) {
      if (declaration.required) stage.Texts(declaration.name);
      if (!declaration.values.empty()) stage.values_.try_emplace(declaration.name, Items{declaration.values[0]});
    }
    if (kind_->check != nullptr) kind_->check(stage);
  }
  return stages;
}

const Params::Items& Params::Texts(std::string_view name) const {
  if (const auto found = values_.find(name); found != values_.end()) return found->second;
  FailAt(location_, "MISSING_PARAMETER", fmt::format("{} needs the parameter `{}`", kind_->name, name));
}

double Params::Number(std::string_view name) const { return ReadNumber(Text(name)).value_or(NAN); }

std::vector<double> Params::Numbers(std::string_view name) const {
  std::vector<double> numbers;
  for (const std::string& item : Texts(name)) numbers.push_back(ReadNumber(item).value_or(NAN));
  return numbers;
}

uint64_t Params::seed() const { return ParseInteger(Text("seed")).value_or(0); }

Params::Items Params::ColumnsUnder(std::initializer_list<std::string_view> names) const {
  Items columns;
  for (const std::string_view name : names) {
    if (Has(name)) columns.insert(columns.end(), Texts(name).begin(), Texts(name).end());
  }
  std::erase(columns, "");  // Spark's way to switch a column off.
  return columns;
}

Params::Items Params::InputColumns() const {
  return ColumnsUnder({"inputCol", "inputCols", "featuresCol", "offsetCol", "userCol", "itemCol"});
}

Params::Items Params::TrainingColumns() const { return ColumnsUnder({"labelCol", "ratingCol", "weightCol"}); }

Params::Items Params::OutputColumns() const {
  return ColumnsUnder({"outputCol", "predictionCol", "probabilityCol", "rawPredictionCol", "linkPredictionCol"});
}

void Params::Reject(std::string_view name, std::string_view expected) const {
  FailAt(location_, "INVALID_PARAMETER_VALUE", fmt::format("`{}` of {} must be {}", name, kind_->name, expected));
}

}  // namespace weir::ml
