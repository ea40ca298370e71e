#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "engine/formats/format.h"
#include "engine/stream/sink.h"
#include "sinks/file/staged_file.h"

namespace weir {

struct FileLimits {
  // Past either, a partition value's rows go on in another file, once the blocks that are under way have ended.
  uint64_t bytes = uint64_t{1} << 30;
  uint64_t rows = UINT64_MAX;
  uint64_t block_bytes = UINT64_MAX;  // A builder that holds this much is taken before it is full.
};

inline constexpr OptionSpec kMaxRecordsOption{"maxRecordsPerFile", "", "The most rows in a file; 0 for no limit."};
uint64_t MaxRowsPerFile(const Options& options, const Session& session);

// Stages one batch's rows, in a file for each partition value. A worker borrows one of the file's block builders for
// each chunk, so a file has only as many as were ever in use at once, and a small batch is one block.
// Destroyed before Finish has returned, it removes its files.
class BatchWriter {
 public:
  // The blocks of further files wait in one spill file until the batch ends.
  static constexpr size_t kMaxOpenFiles = 32;

  struct Setup {
    FileSystem& files;
    ThreadPool& syncers;  // Threads that may wait for the disk.
    const FileEncoder& encoder;
    const Partitioning& partitioning;
    std::string folder;
    std::string staging_folder;  // From `folder`.
    BatchId batch = 0;
    std::string writer_id;  // Keeps the names apart from those of other queries and runs.
    size_t workers = 1;
    FileLimits limits;
    bool in_place = false;  // Whether files are written under their final names, for readers who go by a log.
  };

  explicit BatchWriter(Setup setup);
  ~BatchWriter();

  // Several workers may call this at once.
  void Append(const Chunk& rows, size_t worker);
  // About how large the files would be now. Rows that are in no block yet count with the memory that they hold.
  uint64_t bytes() const { return block_bytes_ + held_bytes_; }
  // Writes what is left, and syncs the files, and their names if they are final. The files are then the caller's.
  std::vector<StagedFile> Finish();

 private:
  struct File;
  struct Partition;
  struct Group;
  struct Worker;
  struct Loan;

  void AppendPartitioned(const Chunk& rows, Worker& worker);
  Group& GroupFor(std::string_view key, const Chunk& keys, size_t row, Worker& worker);
  void AppendTo(Partition& partition, const Chunk& rows);
  Loan Borrow(Partition& partition, size_t rows);
  void GiveBack(Partition& partition, Loan loan);
  File& NewFile(const Partition& partition);
  void WriteLargest();

  EncodedBlock TakeBlock(BlockBuilder& builder);
  void Write(File& file, EncodedBlock block);
  // These need the file to themselves.
  bool HasOpenSlot(File& file);
  void Spill(File& file, EncodedBlock block);
  void AppendBlock(File& file, EncodedBlock block);
  void Close(File& file, const ReadableFile* spill);

  void SyncNames();
  std::string SpillPath() const;

  Setup setup_;
  std::vector<Worker> workers_;
  std::atomic<size_t> held_bytes_ = 0;  // In all builders.
  std::atomic<uint64_t> block_bytes_ = 0;
  std::mutex relief_mutex_;  // Held by the worker in WriteLargest.

  std::mutex spill_mutex_;
  std::unique_ptr<WritableFile> spill_;
  uint64_t spill_size_ = 0;

  std::mutex mutex_;                                              // For all below.
  std::map<std::string, std::unique_ptr<Partition>> partitions_;  // By folder.
  std::vector<std::unique_ptr<File>> files_;
  size_t open_files_ = 0;
};

}  // namespace weir
