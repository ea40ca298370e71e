#include "engine/io/lazy_library.h"

#include <dlfcn.h>

#include "engine/core/error.h"

namespace weir {

// A library is never unloaded, so opening it again only finds it.
void* FindLibraryFunction(const char* library, const char* name) {
  void* const handle = ::dlopen(library, RTLD_LAZY);
  void* const function = handle != nullptr ? ::dlsym(handle, name) : nullptr;
  if (function == nullptr) {
    Fail("LIBRARY_NOT_FOUND", fmt::format("cannot load {}: {}", library, ::dlerror()),
         "install the packages that weir's depends on");
  }
  return function;
}

}  // namespace weir
