#pragma once

#include "engine/core/options.h"
#include "engine/core/type.h"
#include "server/query_file/variables.h"

namespace weir {

// A named value of a YAML file, read as the type that its key calls for. A value that does not fit throws at its
// location. It borrows the tree and the variables.
class Setting {
 public:
  Setting(std::string name, Location name_location, const YamlNode& value, Variables& variables)
      : name_(std::move(name)), name_location_(std::move(name_location)), value_(&value), variables_(&variables) {}

  const std::string& name() const { return name_; }
  const Location& name_location() const { return name_location_; }
  const Location& location() const { return Is(YamlNode::Kind::kNull) ? name_location_ : value_->location; }
  bool Is(YamlNode::Kind kind) const { return value_->kind == kind; }
  // Whether the value may stand for a number or a boolean: it has no quotes, or has them only for a variable's sake.
  bool MayBeTyped() const;

  std::string Text() const;  // With variables filled in, as for all that follow but Sql.
  bool Boolean() const { return Choice({"true", "false"}) == 0; }
  size_t Choice(std::initializer_list<std::string_view> choices) const;  // Ignores letter case.
  int64_t Duration() const;                                              // Microseconds; never negative.
  int64_t Integer(int64_t least, int64_t most) const;
  int64_t Bytes() const;
  Type Schema() const;
  Type Columns() const;  // A schema that is a struct.
  Location Sql() const;

  std::vector<Setting> Items() const;    // A single value counts as a list of one.
  std::vector<Setting> Entries() const;  // Of a map, in order. No value counts as an empty one.
  Options ToOptions() const;

  // Throws "`name` must be `expected`".
  [[noreturn]] void Reject(std::string_view expected, std::string_view remedy = {}) const;

 private:
  void RequireScalar() const;
  Options AsOption() const;

  std::string name_;
  Location name_location_;
  const YamlNode* value_;
  Variables* variables_;
};

// A map with a fixed set of keys. Those that start with `x-` are free, as a place for anchors.
class Section {
 public:
  Section(Setting map, const std::vector<std::string>& keys);

  const Setting* Find(std::string_view key) const;
  const Setting& Get(std::string_view key) const;  // Throws if it is missing.

 private:
  Setting map_;
  std::vector<Setting> entries_;
};

}  // namespace weir
