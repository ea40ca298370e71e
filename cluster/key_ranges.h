#pragma once

#include <cstddef>

namespace weir {

// Which of `tasks` tasks keeps a key group. Each has a range of them.
size_t TaskOfKeyGroup(size_t group, size_t tasks);

}  // namespace weir
