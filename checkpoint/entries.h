#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// What the offset and commit logs hold. docs/checkpoint.md describes their JSON. All times are in microseconds.
namespace weir {

using NamedNumbers = std::map<std::string, int64_t>;

// What a finished batch leaves for the next.
struct CommitEntry {
  NamedNumbers input_watermarks;  // Of each watermarked source or view that has had a row.
  NamedNumbers side_outputs;      // How far each has come; only they know what the numbers mean.
};

// One source's part of a batch. It has no rows if `start` equals `end`.
struct SourceRange {
  std::string format;
  std::string start;
  std::string end;
  int64_t last_active = 0;  // The clock of the newest batch in which it had rows, or else of the first batch.

  bool empty() const { return start == end; }
};

// All that decides a batch's result, so that running it again gives the same.
struct OffsetEntry {
  int64_t batch = 0;
  std::string output_mode;
  int64_t clock = 0;
  int64_t late_watermark = INT64_MIN;
  int64_t watermark = INT64_MIN;
  std::map<std::string, SourceRange> sources;
  std::vector<std::string> idle_inputs;       // Those that `watermark` leaves out.
  std::map<std::string, std::string> models;  // The version of each, by name.
  CommitEntry previous_commit;                // A copy, so that a replay depends on this one file.
};

struct QueryMetadata {
  std::string id;
};

// Both are defined for the three kinds of entry. `path` is for the message if the text is not such an entry.
template <class Entry>
std::string EncodeEntry(const Entry& entry);
template <class Entry>
Entry DecodeEntry(std::string_view text, const std::string& path);

}  // namespace weir
