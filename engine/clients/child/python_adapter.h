#pragma once

#include <string>

namespace weir::child {

// An entry for PYTHONPATH from which a child can import python/weir/, which is built into the binary. It is a zip
// file in this process's memory, so it needs no installing and leaves nothing behind.
const std::string& PythonAdapterPath();

}  // namespace weir::child
