#include "engine/functions/numbers/circle.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

namespace weir {
namespace {

std::vector<double> RandomAngles() {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  std::vector<double> angles;
  for (int i = 0; i < 20'001; ++i) {
    angles.push_back(std::ldexp(unit(random), i % 60 - 35));
    angles.push_back(i * std::numbers::pi / 2 + std::ldexp(unit(random), -(i % 40)));
  }
  return angles;
}

void ExpectNearest(void (*replace)(std::span<double>), long double (*exact)(long double)) {
  const std::vector<double> angles = RandomAngles();
  std::vector<double> results = angles;
  replace(results);
  for (size_t i = 0; i < angles.size(); ++i) {
    const double last_place = std::nextafter(std::abs(results[i]), INFINITY) - std::abs(results[i]);
    ASSERT_LT(std::abs(results[i] - exact(angles[i])), 0.65L * last_place) << std::hexfloat << angles[i];
  }
}

TEST(CircleTest, IsLittleMoreThanHalfAPlaceOff) {
  ExpectNearest(TakeSines, std::sin);
  ExpectNearest(TakeCosines, std::cos);
  ExpectNearest(TakeTangents, std::tan);
}

TEST(CircleTest, KeepsTheSignOfZeroAndGivesNanForInfinity) {
  for (const auto replace : {TakeSines, TakeTangents}) {
    std::vector<double> values = {-0.0, std::numeric_limits<double>::infinity(), std::nan("")};
    replace(values);
    EXPECT_TRUE(values[0] == 0 && std::signbit(values[0]));
    EXPECT_TRUE(std::isnan(values[1]) && std::isnan(values[2]));
  }
}

}  // namespace
}  // namespace weir
