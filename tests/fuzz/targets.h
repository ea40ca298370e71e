#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/core/chunk.h"
#include "engine/values/session.h"

// Each target gives any bytes to one parser, which may refuse them with an Error. Anything else that it throws is a
// finding, as is INTERNAL_ERROR. No target connects, starts a program, or touches a file outside memory.
namespace weir::fuzz {

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
  std::vector<std::string> (*make_seeds)() = nullptr;  // For those that scripts/fuzz_seeds.py does not make.
};

std::vector<Target> LanguageTargets();
std::vector<Target> FormatTargets();
std::vector<Target> StoredFileTargets();

// Takes the text before the next NUL, which is how an input of several parts divides them.
std::string_view TakePart(std::string_view& input);
// Takes one byte, and by it a number below `choices`.
size_t TakeChoice(std::string_view& input, size_t choices);

// A session that may do nothing outside the process.
Session PowerlessSession();
Location WholeText(std::string_view text);
// Prints the first rows to nowhere, so that a sanitizer sees every value.
void TouchValues(const Chunk& rows);

}  // namespace weir::fuzz
