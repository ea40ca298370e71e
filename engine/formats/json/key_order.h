#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>

#include "engine/core/type.h"
#include "engine/formats/json/tokenizer.h"

namespace weir {

// Finds the struct field for each key of an object. It remembers the gap that followed each member last time, so that
// in records of one shape a key, with its punctuation and spaces, is recognised by a single comparison. In records of
// many shapes, a gap that was met before is found by its hash.
class KeyOrder {
 public:
  static constexpr uint32_t kNoField = ~uint32_t{0};

  // The text from the opening brace or the end of a value to the next value.
  struct Gap {
    static constexpr size_t kHeadBytes = 2 * sizeof(ByteVector);

    [[gnu::always_inline]] bool IsAt(const char* at) const {
      const uint64_t same = MatchBits(LoadUnaligned<ByteVector>(at) == head[0]) |
                            MatchBits(LoadUnaligned<ByteVector>(at + sizeof(ByteVector)) == head[1]) << 16;
      return (same & head_bits) == head_bits &&
             (length <= kHeadBytes || std::strncmp(at + kHeadBytes, tail.data(), tail.size()) == 0);
    }

    std::array<ByteVector, 2> head{};
    uint64_t head_bits = ~uint64_t{0};  // Which bytes of the head count. As it is at first, no text matches.
    Gap* next = nullptr;
    uint64_t hash = 0;
    uint32_t length = 0;
    uint32_t field = kNoField;
    bool exact = false;  // Whether its key is spelled as a field is.
    std::string tail;
  };

  // `type` is a struct, and must outlive this. The keys of fields that are not `kept` count as unknown ones.
  KeyOrder(const Type& type, std::vector<bool> kept, bool ignore_case);

  Gap& start() { return start_; }  // Comes before an object's first gap.
  // Moves the tokenizer from `at`, which follows `previous` and its value, to the next value. Returns nullptr after a
  // syntax error, or having left the object.
  Gap* Find(Gap& previous, const char* at, JsonTokenizer& json);

 private:
  Gap* FindKnown(const char* at, const char* end) const;
  void List(Gap& gap);
  void GrowSlots();
  Gap& Add(std::string_view text, std::string_view key);

  const Type& type_;
  std::vector<bool> kept_;
  bool ignore_case_;
  Gap start_;
  Gap unlisted_;  // Stands for every gap that there is no room to list.
  absl::flat_hash_map<std::string_view, uint32_t> fields_;
  std::deque<Gap> gaps_;
  size_t other_gaps_ = 0;  // Of those, how many lead to no field.
  // The gaps by their hash. A general table takes twice as long to answer, and the reader waits for each answer.
  std::vector<Gap*> slots_;
  int shift_ = 0;  // From a hash to its first slot.
};

}  // namespace weir
