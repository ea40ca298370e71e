// An angle is cut into a number of steps, whose sine and cosine are in a table, and a small rest. Leading parts are
// kept so short that their sums and products are exact, which gives about 66 bits with no branch on the data.
#include "engine/functions/numbers/circle.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#if defined(__x86_64__) && !defined(__clang__)  // clang refuses to flatten clones.
#define WEIR_WIDEST_VECTORS [[gnu::flatten, gnu::target_clones("avx2", "default")]]
#else
#define WEIR_WIDEST_VECTORS [[gnu::flatten]]
#endif

namespace weir {
namespace {

constexpr uint64_t kSteps = 256;
constexpr uint64_t kQuarter = kSteps / 4;
// One step, in parts. The first two times any count below 2^24 are exact.
constexpr double kStepHigh = 0x1.921fb54p-6;
constexpr double kStepMiddle = 0x0.0000000442d184p-6;
constexpr double kStepLow = 0x0.0000000000000069898cc51701b84p-6;
// Past these, too few bits are left, and the C library is asked.
constexpr double kLargestAngle = 400'000;
constexpr double kLeastResult = 0x1p-18;

// The sum of its members, of which `head` is a short number.
struct Wide {
  double head;
  double tail;
  double Rounded() const { return head + tail; }
};

const std::array<Wide, kSteps> kSines = [] {
  std::array<Wide, kSteps> sines{};
  for (uint64_t step = 1; step <= kQuarter; ++step) {
    const long double sine = std::sin(std::numbers::pi_v<long double> * step / (2 * kQuarter));
    const double head = std::rint(static_cast<double>(sine) * 0x1p20) * 0x1p-20;
    const auto tail = static_cast<double>(sine - head);
    sines[step] = sines[2 * kQuarter - step] = {head, tail};
    sines[2 * kQuarter + step] = sines[kSteps - step] = {-head, -tail};
  }
  return sines;
}();

// Each stage is a loop of this fixed length, which the compiler turns into vector code.
constexpr size_t kBlock = 64;
using Block = std::array<double, kBlock>;

struct WideBlock {
  Block head;
  Block tail;
  Wide operator[](size_t i) const { return {head[i], tail[i]}; }
};

class Angles {
 public:
  explicit Angles(const Block& angles) {
    constexpr double kToWhole = 0x1.8p52;  // Adding one of these rounds away the lower bits.
    constexpr double kToShort = 0x1.8p20;
    for (size_t i = 0; i < kBlock; ++i) {
      steps_[i] = angles[i] * (kSteps / 2.0 / std::numbers::pi) + kToWhole;
      const double count = steps_[i] - kToWhole;
      const double rough = angles[i] - count * kStepHigh;
      const double middle = count * kStepMiddle;
      head_[i] = (rough - middle + kToShort) - kToShort;
      const double tail = (rough - head_[i] - middle) - count * kStepLow;
      const double rest = head_[i] + tail;
      const double square = rest * rest;
      cosine_less_one_[i] = square * (-1.0 / 2 + square * (1.0 / 24 - square * (1.0 / 720)));
      sine_less_head_[i] = tail + rest * square * (-1.0 / 6 + square * (1.0 / 120 - square * (1.0 / 5040)));
    }
  }

  WideBlock Sines() const { return Turn(LookUp(0), LookUp(kQuarter)); }
  WideBlock Cosines() const { return Turn(LookUp(kQuarter), LookUp(2 * kQuarter)); }

 private:
  WideBlock LookUp(uint64_t more_steps) const {
    WideBlock sines;
    for (size_t i = 0; i < kBlock; ++i) {
      const Wide& sine = kSines[(std::bit_cast<uint64_t>(steps_[i]) + more_steps) % kSteps];
      sines.head[i] = sine.head;
      sines.tail[i] = sine.tail;
    }
    return sines;
  }

  // The sines of the angles that have these sines and cosines, plus the rest.
  WideBlock Turn(const WideBlock& sines, const WideBlock& cosines) const {
    WideBlock turned;
    for (size_t i = 0; i < kBlock; ++i) {
      turned.head[i] = sines.head[i] + cosines.head[i] * head_[i];
      turned.tail[i] = (sines.tail[i] + cosines.tail[i] * head_[i] + cosines[i].Rounded() * sine_less_head_[i]) +
                       sines[i].Rounded() * cosine_less_one_[i];
    }
    return turned;
  }

  Block steps_;  // The count is in the lowest bits.
  Block head_;   // These three are of the rest.
  Block cosine_less_one_;
  Block sine_less_head_;
};

Block Rounded(const WideBlock& values) {
  Block rounded;
  for (size_t i = 0; i < kBlock; ++i) rounded[i] = values[i].Rounded();
  return rounded;
}

double Leading26Bits(double value) {
  const double scaled = value * (0x1p27 + 1);
  return scaled - (scaled - value);
}

Block Quotients(const WideBlock& dividends, const WideBlock& divisors) {
  Block quotients;
  for (size_t i = 0; i < kBlock; ++i) {
    const double inverse = 1 / divisors[i].Rounded();
    const double quotient = Leading26Bits(dividends[i].Rounded() * inverse);
    const double divisor = Leading26Bits(divisors.head[i]);
    const double remainder = (dividends.head[i] - quotient * divisor) +
                             (dividends.tail[i] - quotient * (divisors.head[i] - divisor + divisors.tail[i]));
    quotients[i] = quotient + remainder * inverse;
  }
  return quotients;
}

template <class Compute>
void Replace(std::span<double> values, double (*exact)(double), Compute compute) {
  for (size_t first = 0; first < values.size(); first += kBlock) {
    const std::span<double> part = values.subspan(first, std::min(kBlock, values.size() - first));
    Block angles;
    std::fill(std::ranges::copy(part, angles.begin()).out, angles.end(), 0);
    const Block results = compute(Angles(angles));
    for (size_t i = 0; i < part.size(); ++i) {
      const double size = std::abs(results[i]);
      const bool trusted = std::abs(angles[i]) < kLargestAngle && size > kLeastResult && size < 1 / kLeastResult;
      part[i] = trusted ? results[i] : exact(angles[i]);
    }
  }
}

}  // namespace

WEIR_WIDEST_VECTORS void TakeSines(std::span<double> angles) {
  Replace(angles, std::sin, [](const Angles& block) { return Rounded(block.Sines()); });
}

WEIR_WIDEST_VECTORS void TakeCosines(std::span<double> angles) {
  Replace(angles, std::cos, [](const Angles& block) { return Rounded(block.Cosines()); });
}

WEIR_WIDEST_VECTORS void TakeTangents(std::span<double> angles) {
  Replace(angles, std::tan, [](const Angles& block) { return Quotients(block.Sines(), block.Cosines()); });
}

}  // namespace weir
