#include "engine/core/buffer.h"

#include <algorithm>
#include <new>

#include "engine/core/allowance.h"
#include "engine/core/error.h"

namespace weir {

void Buffer::Grow(size_t more) {
  const size_t capacity = std::max({size_ + more, capacity_ * 2, size_t{64}});
  Allowance::Charge(capacity - capacity_);
  void* grown = std::realloc(data_, capacity);
  if (grown == nullptr) throw std::bad_alloc();
  data_ = static_cast<char*>(grown);
  capacity_ = capacity;
}

void ByteReader::FailShort() { Fail("MALFORMED_BYTES", "an encoded value ends before its last byte"); }

}  // namespace weir
