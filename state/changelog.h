#pragma once

#include <future>
#include <mutex>

#include "engine/io/file_system.h"
#include "state/record_table.h"

// One batch's changes to all of a query's tables, as a file. docs/state.md gives the format.
namespace weir {

// Ends the names of the files that hold the start of a changelog too large for memory.
inline constexpr std::string_view kChangelogPart = ".part";

// Some changes to one range of keys, compressed.
struct ChangeBlock {
  KeyRange range;
  uint64_t size = 0;  // Before compression.
  std::vector<std::string_view> pieces;

  void Decompress(Buffer& changes) const;
};

// Gathers a changelog's blocks, and stores what it has as a part whenever that is more than `part_bytes`. Thread-safe.
class ChangelogWriter {
 public:
  struct Place {
    size_t part = 0;
    size_t offset = 0;
    size_t size = 0;
  };

  // `stem` is the changelog's path without its ending.
  ChangelogWriter(FileSystem& files, std::string stem, std::string description, size_t part_bytes);

  uint64_t changed_bytes() const { return changed_bytes_; }  // Before compression.

  Place Add(const KeyRange& range, std::string_view changes);
  void ReadBack(const Place& place, Buffer& changes);
  void Store(const std::string& path);  // Durably, after every Add.

 private:
  void StartPart();
  void StorePart();
  void AwaitParts() const;

  FileSystem& files_;
  std::string stem_;
  std::string description_;
  size_t part_bytes_;
  std::mutex mutex_;
  std::string parts_name_;
  std::vector<size_t> part_sizes_;  // Of the payloads of those that are stored.
  Buffer part_;
  uint64_t changed_bytes_ = 0;
  std::shared_future<void> storing_;  // The last full part, while the next fills.
};

// Reads a changelog a part at a time, and shows its description and then its blocks, in order.
void ReadChangelog(FileSystem& files, const std::string& path, const std::function<void(std::string_view)>& description,
                   const std::function<void(std::span<const ChangeBlock>)>& blocks);
std::string ReadChangelogDescription(FileSystem& files, const std::string& path);

}  // namespace weir
