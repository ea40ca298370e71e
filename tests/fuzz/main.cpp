// libFuzzer's entry points. WEIR_FUZZ_TARGET names the target; without it, the names are printed.
// With WEIR_FUZZ_SEEDS, the target writes its own seeds to that folder, and does not run.
#include <algorithm>
#include <cstdio>
#include <fstream>

#include "engine/values/value_text.h"
#include "tests/fuzz/targets.h"

namespace weir::fuzz {
namespace {

Target chosen;

void Choose() {
  const char* name = std::getenv("WEIR_FUZZ_TARGET");
  for (const auto& family : {LanguageTargets(), FormatTargets(), StoredFileTargets()}) {
    for (const Target& target : family) {
      if (name == nullptr) fmt::print("{}\n", target.name);
      if (name != nullptr && target.name == name) chosen = target;
    }
  }
  if (chosen.run == nullptr) std::exit(name == nullptr ? EXIT_SUCCESS : EXIT_FAILURE);
}

void WriteSeeds(const std::string& folder) {
  if (chosen.make_seeds == nullptr) return;
  size_t number = 0;
  for (const std::string& seed : chosen.make_seeds()) std::ofstream(fmt::format("{}/own-{}", folder, number++)) << seed;
}

}  // namespace

std::string_view TakePart(std::string_view& input) {
  const std::string_view part = input.substr(0, input.find('\0'));
  input.remove_prefix(std::min(part.size() + 1, input.size()));
  return part;
}

size_t TakeChoice(std::string_view& input, size_t choices) {
  if (input.empty()) return 0;
  const auto byte = static_cast<uint8_t>(input.front());
  input.remove_prefix(1);
  return byte % choices;
}

Session PowerlessSession() {
  const auto refuse = [](const std::string&, const Location&) { Fail("NOT_ALLOWED", "a fuzzer reads no file"); };
  return {.folder = "/",
          .permissions = {.commands = false, .libraries = false, .environment = false, .check_path = refuse}};
}

Location WholeText(std::string_view text) {
  return {std::make_shared<const SourceText>(SourceText{"input", std::string(text)}), 0, text.size()};
}

void TouchValues(const Chunk& rows) {
  constexpr size_t kRows = 64;
  Buffer text;
  for (const ColumnPtr& column : rows.columns) {
    Require(column->size() == rows.rows, "the columns of a chunk are of one length");
    for (size_t row = 0; row < std::min(rows.rows, kRows); ++row) {
      text.Clear();
      WriteValueText(*column, row, {}, TextStyle::kCast, text);
    }
  }
}

}  // namespace weir::fuzz

// Undefined behaviour is a finding too.
extern "C" const char* __ubsan_default_options() { return "halt_on_error=1:print_stacktrace=1"; }

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  weir::fuzz::Choose();
  if (const char* folder = std::getenv("WEIR_FUZZ_SEEDS")) {
    weir::fuzz::WriteSeeds(folder);
    std::exit(EXIT_SUCCESS);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    weir::fuzz::chosen.run({reinterpret_cast<const char*>(data), size});
  } catch (const weir::Error& error) {
    if (error.code() == "INTERNAL_ERROR") throw;
  }
  return 0;
}
