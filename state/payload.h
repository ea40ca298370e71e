#pragma once

#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "engine/core/buffer.h"

namespace weir {

// The parts of a stored value that a changed query may do without, such as its aggregates. One that is dropped keeps
// its place, empty, so that old and new values read alike.
class ValueParts {
 public:
  struct Part {
    std::string name;  // Empty once it is dropped.
    size_t words = 0;  // How many varints it is. 0 means sized bytes.
  };
  struct Place {
    size_t words = 0;
    std::optional<size_t> part;  // Among those that the query keeps.
  };

  explicit ValueParts(std::vector<Part> kept);

  const std::vector<Place>& places() const { return places_; }
  bool has_gaps() const { return places_.size() > kept_.size(); }
  std::vector<Part> Stored() const;
  // Takes the places that stored values have, unless one of the kept parts has none there.
  bool Follow(const std::vector<Part>& stored);

 private:
  std::vector<Part> kept_;
  std::vector<Place> places_;
};

// What an operator keeps under each key. The default is plain bytes, stored as a varint for every eight.
class Payload {
 public:
  Payload(size_t bytes, bool owns_memory) : bytes_(bytes), owns_memory_(owns_memory) {}
  virtual ~Payload() = default;

  size_t bytes() const { return bytes_; }  // A multiple of 8.
  bool owns_memory() const { return owns_memory_; }

  virtual void Save(const char* payload, Buffer& out) const { SaveWords(payload, bytes_, out); }
  virtual void Load(char* payload, ByteReader& in) const { LoadWords(payload, bytes_, in); }  // Into zeros.
  virtual ValueParts* parts() const { return nullptr; }
  // Only for one that owns memory.
  virtual void Destroy(char* /*payload*/) const {}
  virtual size_t OwnedBytes(const char* /*payload*/) const { return 0; }

 protected:
  static void SaveWords(const char* from, size_t bytes, Buffer& out);
  static void LoadWords(char* to, size_t bytes, ByteReader& in);

 private:
  size_t bytes_;
  bool owns_memory_;
};

// As AppendSized, of what `write` appends. The size is nearly always one byte, so they are moved only if it is not.
template <class Writer>
void WriteSized(Buffer& out, Writer write) {
  const size_t start = out.size();
  out.Append('\0');
  write();
  const size_t size = out.size() - start - 1;
  if (size >= 0x80) {
    const size_t extra = (std::bit_width(size) - 1) / 7;
    out.Extend(extra);
    std::memmove(out.data() + start + 1 + extra, out.data() + start + 1, size);
  }
  WriteVarint(out.data() + start, size);
}

}  // namespace weir
