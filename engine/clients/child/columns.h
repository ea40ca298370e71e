#pragma once

#include "engine/clients/child/answer.h"
#include "engine/formats/json/value_writer.h"
#include "engine/functions/evaluator.h"

// Columns in messages: a JSON array of values, or for numbers without a null, their bytes in base64. Thread-safe.
namespace weir::child {

class ColumnWriter {
 public:
  ColumnWriter(const Type& row_type, const Session& session);

  // An array of the columns. `packed` is whether the child takes base64.
  void Write(const Chunk& rows, bool packed, Buffer& out) const;

 private:
  std::optional<Evaluator> to_wire_;
  std::vector<std::unique_ptr<const JsonValueWriter>> writers_;
};

class ColumnReader {
 public:
  // Throws if a child cannot give the field's type.
  ColumnReader(const Field& field, const Session& session);

  ColumnPtr Read(Answer& answer) const;

 private:
  ColumnPtr ReadValues(Answer& answer) const;

  Field wire_;
  JsonReadSettings settings_;
  std::optional<Evaluator> from_wire_;
};

}  // namespace weir::child
