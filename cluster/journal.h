#pragma once

#include "cluster/messages.h"
#include "engine/io/remote/lease.h"

// A cluster's own files in the checkpoint.
namespace weir::cluster {

// A leader that has stalled is replaced before Kafka has noticed.
inline constexpr LeaseTimes kLeaderLease{
    .renewal = kMicrosPerSecond, .trust = 3 * kMicrosPerSecond, .expiry = 5 * kMicrosPerSecond};

std::string LeaderLockPath(const std::string& checkpoint);
// All that belongs to one layout, and to one of its tasks.
std::string LayoutFolder(const std::string& checkpoint, const Layout& layout);
std::string TaskFolder(const std::string& checkpoint, const Layout& layout, size_t task);

std::optional<Layout> ReadLayout(FileSystem& files, const std::string& checkpoint);
void WriteLayout(FileSystem& files, const std::string& checkpoint, const Layout& layout);

// The one value on which a cluster agrees. Each entry replaces the last, and is created exclusively.
class Journal {
 public:
  // Reads the newest entry.
  Journal(FileSystem& files, const std::string& checkpoint, const Layout& layout);

  const JournalEntry& newest() const { return newest_; }
  int64_t next_number() const { return number_ + 1; }
  // Throws CONCURRENT_STREAM_LOG_UPDATE if another has written since.
  void Append(JournalEntry entry);
  // Removes all but the last few entries. From any thread.
  void Trim() const;

 private:
  FileSystem& files_;
  std::string folder_;
  int64_t number_ = 0;
  JournalEntry newest_;
};

}  // namespace weir::cluster
