#pragma once

#include <functional>

#include "engine/io/remote/lease.h"

// File systems through which a worker that has been replaced can do no harm.
namespace weir::cluster {

// For the leader. It confirms `leases` before each change, and they stand for all other locks, which a stalled holder
// would never give up.
std::shared_ptr<FileSystem> MakeLeaderFiles(std::shared_ptr<FileSystem> files, Leases& leases);

// For one holder of a task. Under `folder`, a file is written with `epoch` after its name, and read from the highest
// epoch up to that. It is removed only if `is_holder` has said so since the last write, and otherwise stays.
std::shared_ptr<FileSystem> MakeTaskFiles(std::shared_ptr<FileSystem> files, std::string folder, int64_t epoch,
                                          std::function<bool()> is_holder);

}  // namespace weir::cluster
