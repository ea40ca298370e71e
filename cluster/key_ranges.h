#pragma once

#include "state/record_table.h"

// Each task keeps a range of the key groups.
namespace weir::cluster {

inline size_t TaskOfKeyGroup(size_t group, size_t tasks) { return group * tasks / kKeyGroups; }
// The range ends where the next task's starts.
inline size_t FirstKeyGroup(size_t task, size_t tasks) { return (task * kKeyGroups + tasks - 1) / tasks; }

}  // namespace weir::cluster
