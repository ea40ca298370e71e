#pragma once

#include "checkpoint/sealed_file.h"

namespace weir {

// A source's notes on its batches: consecutively numbered sealed files in its folder of the checkpoint.
class EntryLog {
 public:
  // Makes the folder, and clears away what a crash left half written.
  EntryLog(FileSystem& files, std::string folder, FileKind kind);

  int64_t oldest() const { return oldest_; }
  int64_t newest() const { return newest_; }  // -1 if there is none.

  void Append(std::string_view payload);  // Durably.
  std::string Read(int64_t number) const;
  // The next entry will be `number` + 1.
  void RemoveAfter(int64_t number);
  void RemoveThrough(int64_t number);

 private:
  std::string PathOf(int64_t number) const;

  FileSystem& files_;
  std::string folder_;
  FileKind kind_;
  int64_t oldest_ = 0;
  int64_t newest_ = -1;
};

}  // namespace weir
