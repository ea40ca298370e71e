#include "cluster/key_ranges.h"

#include "state/record_table.h"

namespace weir {

size_t TaskOfKeyGroup(size_t group, size_t tasks) { return group * tasks / kKeyGroups; }

}  // namespace weir
