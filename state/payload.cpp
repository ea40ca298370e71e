#include "state/payload.h"

#include <algorithm>

namespace weir {

ValueParts::ValueParts(std::vector<Part> kept) : kept_(std::move(kept)) { Follow(kept_); }

std::vector<ValueParts::Part> ValueParts::Stored() const {
  std::vector<Part> stored;
  for (const Place& place : places_) stored.push_back(place.part ? kept_[*place.part] : Part{.words = place.words});
  return stored;
}

bool ValueParts::Follow(const std::vector<Part>& stored) {
  std::vector<Place> places;
  size_t found = 0;  // The parts keep their order.
  for (const Part& part : stored) {
    const bool kept = found < kept_.size() && part.name == kept_[found].name && part.words == kept_[found].words;
    places.push_back({part.words, kept ? std::optional(found++) : std::nullopt});
  }
  if (found < kept_.size()) return false;
  places_ = std::move(places);
  return true;
}

void Payload::SaveWords(const char* from, size_t bytes, Buffer& out) {
  char* to = out.Room(2 * bytes);
  for (size_t at = 0; at < bytes; at += 8) to = WriteVarint(to, LoadUnaligned<uint64_t>(from + at));
  out.AdvanceTo(to);
}

void Payload::LoadWords(char* to, size_t bytes, ByteReader& in) {
  for (size_t at = 0; at < bytes; at += 8) StoreUnaligned(to + at, in.ReadVarint());
}

}  // namespace weir
