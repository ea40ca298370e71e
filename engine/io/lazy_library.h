#pragma once

// Shared libraries that are loaded when first called. Some pull in dozens of others, which would add milliseconds to
// every start. The package must depend on them by name, as nothing in the binary does.
namespace weir {

// Throws if the library is missing, or lacks the function.
void* FindLibraryFunction(const char* library, const char* name);

}  // namespace weir

// Hides the global C function `name` behind one that loads `library` first. Calls look as they always do.
#define WEIR_LAZY_FUNCTION(library, name)                                                                   \
  inline constexpr auto name =                                                                              \
      [](auto... arguments) { /* NOLINT(bugprone-macro-parentheses) */                                      \
                              static const auto kFunction =                                                 \
                                  reinterpret_cast<decltype(&::name)>(FindLibraryFunction(library, #name)); \
                              return kFunction(arguments...);                                               \
      }
