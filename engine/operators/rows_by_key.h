#pragma once

#include "engine/io/remote/upload_buffer.h"
#include "engine/operators/keyed.h"

namespace weir {

// All of a batch's rows for one shard, held until each key's can be given together. Many go to a temporary file.
class RowsByKey {
 public:
  // Its views last as long as the RowsByKey.
  struct Part {
    std::vector<Key> keys;
    std::vector<uint32_t> counts;        // For each key.
    std::vector<std::string_view> rows;  // Encoded; one key's after another's, each in the order of the input.
    int64_t bytes = 0;
  };

  void Add(std::span<const Exchange::Piece> pieces);

  // After the last Add.
  bool empty() const { return stretches_.empty(); }
  Part TakePart();

 private:
  struct Stretch {
    size_t offset;
    size_t size;
  };

  UploadBuffer bytes_;  // For each row, its key and its values, both after their size.
  std::optional<std::string_view> finished_;
  std::map<size_t, std::vector<Stretch>> stretches_;  // By key group.
};

}  // namespace weir
