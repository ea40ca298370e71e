#pragma once

#include <map>
#include <vector>

#include "engine/core/error.h"

namespace weir::ml {

struct StageKind;

// The parameters of one stage, under MLlib's names. Each value is checked when it is set.
class Params {
 public:
  using Items = std::vector<std::string>;  // A list, or a single value. A list within a list is joined by commas.

  explicit Params(const StageKind& kind, Location location = {}) : kind_(&kind), location_(std::move(location)) {}

  const StageKind& kind() const { return *kind_; }
  const Location& location() const { return location_; }
  const std::map<std::string, Items, std::less<>>& values() const { return values_; }

  // Names ignore letter case.
  bool Takes(std::string_view name) const;
  void Set(std::string_view name, Items items, const Location& name_location = {}, const Location& location = {});
  // Once all are set: the parameters of each stage that these stand for, with the defaults filled in. A stage that
  // has `inputCols` and `outputCols` stands for one for each pair.
  std::vector<Params> Complete() const;

  bool Has(std::string_view name) const { return values_.contains(name); }
  const Items& Texts(std::string_view name) const;  // Throws if it has no value, as do those that follow.
  const std::string& Text(std::string_view name) const { return Texts(name).front(); }
  std::string TextOrEmpty(std::string_view name) const { return Has(name) ? Text(name) : ""; }
  bool Boolean(std::string_view name) const { return Text(name) == "true"; }
  double Number(std::string_view name) const;
  std::vector<double> Numbers(std::string_view name) const;
  size_t Count(std::string_view name) const { return static_cast<size_t>(Number(name)); }
  uint64_t seed() const;

  // The columns that the fitted stage reads, those that fitting reads besides, and those that it writes.
  Items InputColumns() const;
  Items TrainingColumns() const;
  Items OutputColumns() const;

  // Throws "`name` of the stage must be `expected`".
  [[noreturn]] void Reject(std::string_view name, std::string_view expected) const;

 private:
  Items ColumnsUnder(std::initializer_list<std::string_view> names) const;
  std::vector<Params> SplitByColumn() const;

  const StageKind* kind_;
  Location location_;
  std::map<std::string, Items, std::less<>> values_;
};

}  // namespace weir::ml
