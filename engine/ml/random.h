#pragma once

#include <cstddef>
#include <cstdint>

namespace weir::ml {

// SplitMix64, whose numbers are the same on every platform.
class Random {
 public:
  // The `position`th number of one seed can be had without the others.
  explicit Random(uint64_t seed, uint64_t position = 0) : state_(Mix(seed) + position * kStep) {}

  uint64_t Next() { return Mix(state_ += kStep); }
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }  // From 0, and below 1.

 private:
  static constexpr uint64_t kStep = 0x9E3779B97F4A7C15;

  static uint64_t Mix(uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  uint64_t state_;
};

}  // namespace weir::ml
