#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "engine/core/buffer.h"

namespace weir::ml {

struct SameWord {
  bool operator()(std::string_view a, std::string_view b) const { return SameBytes(a, b); }
};
using WordMap = absl::flat_hash_map<std::string_view, size_t, absl::Hash<std::string_view>, SameWord>;

// Finds a word's place in a list.
class WordIndex {
 public:
  explicit WordIndex(std::vector<std::string> words) : words_(std::move(words)) {
    for (size_t i = 0; i < words_.size(); ++i) places_.emplace(words_[i], i);
  }
  WordIndex(const WordIndex&) = delete;
  WordIndex& operator=(const WordIndex&) = delete;

  size_t size() const { return words_.size(); }
  // size() if it is not there.
  size_t Find(std::string_view word) const {
    const auto found = places_.find(word);
    return found == places_.end() ? size() : found->second;
  }

 private:
  std::vector<std::string> words_;
  WordMap places_;
};

}  // namespace weir::ml
