#pragma once

#include "engine/formats/json/json_options.h"
#include "engine/formats/json/variant_reader.h"
#include "engine/plan/field_use.h"

namespace weir {

// How well a JSON value fitted its type, from best to worst.
enum class Fit : uint8_t {
  kWhole,
  kPartial,  // A field somewhere within it did not fit, and is null.
  kMisfit,   // It has been passed over, and is null.
  kBroken,   // A syntax error: the tokenizer has stopped, and the row holds anything.
};

// Other spellings of single values than Spark's.
class JsonDialect {
 public:
  // Reads the tokenizer's next value, which is not null, or gives nullopt and leaves it to be read as usual.
  // `path` names its place in the type: "a.b[]".
  virtual std::optional<Fit> Read(const std::string& path, JsonTokenizer& json, Column& column, size_t row) = 0;

 protected:
  ~JsonDialect() = default;
};

// Decodes JSON values of one type straight into a column, in a single pass. Strings point into the input.
class JsonValueReader {
 public:
  // The top-level fields of a struct `type` that are VOID are passed over. All must outlive the reader.
  // Fields that `use` leaves out are checked as the others are, but may hold anything.
  JsonValueReader(const Type& type, const JsonReadSettings& settings, JsonTokenizer& json,
                  JsonDialect* dialect = nullptr, const FieldUse& use = FieldUse::Whole());
  ~JsonValueReader();

  // Reads the tokenizer's next value into a new row of a column of that type. As at the root of from_json, null is a
  // misfit, and one object is taken for an array of structs.
  Fit Read(Column& column, size_t row);
  // The same, where the type is a struct and the tokenizer stands at a brace.
  Fit ReadObject(Column& column, size_t row) { return ReadStruct(*root_, column, row); }
  // Must be called before the column is used, or another is begun.
  void Finish(Column& column);

  // The first value that did not fit, since ForgetMisfit.
  Flaw DescribeMisfit() const;
  void ForgetMisfit() { misfit_node_ = nullptr; }

 private:
  struct Node;

  Fit ReadValue(Node& node, Column& column, size_t row);
  Fit ReadStruct(Node& node, Column& column, size_t row);
  const char* ReadUsualValue(const Node& node, const char* at, Column& column, size_t row) const;
  const char* PassOver(Node& node, uint32_t field, const char* at);
  Fit FillAbsentFields(Node& node, Column& column, size_t row);
  Fit ReadList(Node& node, Column& column, size_t row);
  Fit ReadScalar(JsonKind kind, Column& column, size_t row);
  Fit ReadAsText(Column& column, size_t row);
  Fit ReadVariant(Column& column, size_t row);
  bool StoreString(std::string_view text, Column& column, size_t row) const;
  std::string_view Keep(std::string_view text, Column& column) const;

  const JsonReadSettings& settings_;
  JsonTokenizer& json_;
  JsonDialect* dialect_;
  std::unique_ptr<Node> root_;
  Buffer scratch_;
  JsonVariantReader variants_;
  const Node* misfit_node_ = nullptr;
  std::string_view misfit_text_;
};

// Throws unless JSON can be read as this type.
void CheckJsonSchema(const Type& type);

}  // namespace weir
