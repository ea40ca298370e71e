#pragma once

#include <random>
#include <string>
#include <vector>

namespace weir::simulation {

// The same draws on every platform.
class Dice {
 public:
  explicit Dice(uint64_t seed) : random_(seed) {}

  uint64_t Next() { return random_(); }
  size_t Below(size_t end) { return random_() % end; }
  bool OneIn(size_t times) { return Below(times) == 0; }
  template <class T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

 private:
  std::mt19937_64 random_;
};

// Where a simulated query lives. Whatever goes past the simulated disk to the real one fails there.
inline const std::string kFolder = "/dev/null/job";

// A small query and its input. Its result is one column, `line`, of the form KEY=ROW.
struct Workload {
  enum class Sink : uint8_t { kLedger, kFiles, kDelta };
  struct InputFile {
    std::string path;
    std::string text;
  };

  std::string shape;  // What the query does.
  std::string mode;
  std::string yaml;  // Without a trigger.
  Sink sink = Sink::kLedger;
  std::vector<InputFile> files;  // In the order of their arrival. With none, it reads a rate source.
  // Whether all files are there from the start, and a batch takes one of each source, so that every batch of every run
  // must be the same. Otherwise they arrive at any time, no row is late, and the end result must be the same.
  bool has_fixed_batches = false;
  bool uses_rocksdb = false;  // Whether its runs save snapshots and spill.
};

// What to have in place of a draw.
struct WorkloadWishes {
  size_t files = 0;
  std::string source_options;  // In place of `cleanSource`.
  std::string sink_options;    // More of them.
};

constexpr size_t kFilesForASourceSnapshot = 220;

Workload MakeWorkload(uint64_t number, const WorkloadWishes& wishes = {});
size_t ShapeCount();

}  // namespace weir::simulation
