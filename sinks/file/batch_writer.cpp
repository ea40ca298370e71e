#include "sinks/file/batch_writer.h"

#include <absl/container/node_hash_map.h>

#include <set>

#include "engine/core/row_codec.h"
#include "engine/io/path.h"
#include "engine/values/session_keys.h"

namespace weir {
namespace {

// Over all partition values.
constexpr size_t kMaxBytesPerWorker = size_t{32} << 20;

}  // namespace

uint64_t MaxRowsPerFile(const Options& options, const Session& session) {
  const int64_t rows = *OptionOrKey(&Options::Integer, options, kMaxRecordsOption, session,
                                    session_key::kMaxRecordsPerFile, INT64_MIN, INT64_MAX);
  return rows > 0 ? static_cast<uint64_t>(rows) : UINT64_MAX;
}

struct BatchWriter::File {
  StagedFile staged;

  // Under the partition's mutex, as is `staged.rows`.
  std::vector<std::unique_ptr<BlockBuilder>> builders;  // Those that hold rows and are not lent.
  size_t loans = 0;

  std::atomic<uint64_t> block_bytes = 0;
  std::mutex mutex;  // For all below, and `staged.size`.
  bool has_slot = false;
  bool closed = false;
  std::unique_ptr<WritableFile> out;
  std::vector<PlacedBlock> blocks;
  std::vector<PlacedBlock> spilled;  // By their place in the spill file.
};

struct BatchWriter::Partition {
  std::string folder;
  PartitionValues values;
  std::mutex mutex;
  File* file = nullptr;  // The one that takes more rows, if any does.
};

// One worker's view of a partition.
struct BatchWriter::Group {
  Partition* partition = nullptr;
  Selection rows;  // Of the chunk at hand.
};

// Aligned so that no two share a cache line.
struct alignas(64) BatchWriter::Worker {
  absl::node_hash_map<std::string, Group> groups;  // By encoded key.
  EncodedRows keys;
};

struct BatchWriter::Loan {
  File& file;
  std::unique_ptr<BlockBuilder> builder;  // Null if it holds no rows.
  size_t rows = 0;                        // How many the borrower may add.
};

BatchWriter::BatchWriter(Setup setup) : setup_(std::move(setup)), workers_(setup_.workers) {}

BatchWriter::~BatchWriter() {
  try {
    for (const auto& file : files_) {
      file->out.reset();
      const std::string path = JoinPath(setup_.folder, file->staged.staged_path);
      setup_.in_place ? setup_.files.Remove(path) : setup_.files.DiscardStaged(path);
    }
    spill_.reset();
    if (spill_size_ > 0) setup_.files.Remove(SpillPath());
  } catch (const std::exception&) {
    return;  // They stay hidden, and the next start removes them.
  }
}

void BatchWriter::Append(const Chunk& rows, size_t worker_index) {
  if (rows.rows == 0) return;
  Worker& worker = workers_.at(worker_index);
  if (setup_.partitioning.empty()) return AppendTo(*GroupFor("", {}, 0, worker).partition, rows);
  AppendPartitioned(rows, worker);
  if (held_bytes_ > kMaxBytesPerWorker * workers_.size()) WriteLargest();
}

std::vector<StagedFile> BatchWriter::Finish() {
  if (files_.empty()) return {};
  // The last blocks of one file are encoded side by side too.
  std::vector<std::pair<File*, std::unique_ptr<BlockBuilder>>> last;
  for (const auto& file : files_) {
    if (!file->has_slot || file->builders.size() < 2) continue;
    for (auto& builder : std::exchange(file->builders, {})) last.emplace_back(file.get(), std::move(builder));
  }
  setup_.syncers.ParallelFor(
      last.size(), [&](size_t index, size_t /*worker*/) { Write(*last[index].first, TakeBlock(*last[index].second)); });

  if (spill_ != nullptr) std::exchange(spill_, nullptr)->Close();
  const std::unique_ptr<ReadableFile> spill = spill_size_ > 0 ? setup_.files.OpenToRead(SpillPath()) : nullptr;
  setup_.syncers.ParallelFor(files_.size(), [&](size_t index, size_t /*worker*/) {
    if (!files_[index]->closed) Close(*files_[index], spill.get());
  });
  if (setup_.in_place) SyncNames();

  std::vector<StagedFile> staged;
  for (const auto& file : std::exchange(files_, {})) staged.push_back(std::move(file->staged));
  return staged;
}

void BatchWriter::AppendPartitioned(const Chunk& rows, Worker& worker) {
  const Chunk keys = setup_.partitioning.Keys(rows);
  worker.keys.Encode(keys.columns, keys.rows, Encoding::kExact);
  std::vector<Group*> touched;
  Group* group = nullptr;
  for (RowIndex row = 0; row < rows.rows; ++row) {
    if (row == 0 || !SameBytes(worker.keys[row], worker.keys[row - 1])) {
      group = &GroupFor(worker.keys[row], keys, row, worker);
      if (group->rows.empty()) touched.push_back(group);
    }
    group->rows.push_back(row);
  }
  const Chunk stored = setup_.partitioning.Stored(rows);
  for (Group* each : touched) {
    AppendTo(*each->partition, touched.size() == 1 ? stored : Take(stored, each->rows));
    each->rows.clear();
  }
}

BatchWriter::Group& BatchWriter::GroupFor(std::string_view key, const Chunk& keys, size_t row, Worker& worker) {
  const auto found = worker.groups.find(absl::string_view(key.data(), key.size()));
  if (found != worker.groups.end()) return found->second;

  PartitionValues values = setup_.partitioning.ValuesOf(keys, row);
  const std::string folder = setup_.partitioning.FolderOf(values);
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Partition>& partition = partitions_[folder];
  if (partition == nullptr) {
    partition = std::make_unique<Partition>();
    partition->folder = folder;
    partition->values = std::move(values);
  }
  return worker.groups[std::string(key)] = {.partition = partition.get()};
}

void BatchWriter::AppendTo(Partition& partition, const Chunk& rows) {
  for (size_t first = 0; first < rows.rows;) {
    Loan loan = Borrow(partition, rows.rows - first);
    if (loan.builder == nullptr) {
      loan.builder = setup_.encoder.NewBuilder();
      held_bytes_ += loan.builder->held_bytes();
    }
    BlockBuilder& builder = *loan.builder;
    const size_t before = builder.held_bytes();
    builder.Add(loan.rows == rows.rows ? rows : Slice(rows, first, loan.rows));
    held_bytes_ += builder.held_bytes() - before;
    first += loan.rows;
    if (builder.full() || builder.held_bytes() >= setup_.limits.block_bytes) {
      Write(loan.file, TakeBlock(*std::exchange(loan.builder, nullptr)));
    }
    GiveBack(partition, std::move(loan));
  }
}

BatchWriter::Loan BatchWriter::Borrow(Partition& partition, size_t rows) {
  const std::lock_guard lock(partition.mutex);
  File& file = partition.file != nullptr ? *partition.file : NewFile(partition);
  Loan loan{.file = file, .rows = std::min<uint64_t>(rows, setup_.limits.rows - file.staged.rows)};
  file.staged.rows += loan.rows;
  partition.file = file.staged.rows < setup_.limits.rows ? &file : nullptr;
  ++file.loans;
  if (!file.builders.empty()) {
    loan.builder = std::move(file.builders.back());
    file.builders.pop_back();
  }
  return loan;
}

void BatchWriter::GiveBack(Partition& partition, Loan loan) {
  File& file = loan.file;
  {
    const std::lock_guard lock(partition.mutex);
    if (loan.builder != nullptr) file.builders.push_back(std::move(loan.builder));
    if (partition.file == &file && file.block_bytes >= setup_.limits.bytes) partition.file = nullptr;
    if (--file.loans > 0 || partition.file == &file) return;
  }
  for (const auto& builder : std::exchange(file.builders, {})) Write(file, TakeBlock(*builder));
  if (file.spilled.empty()) Close(file, nullptr);
}

BatchWriter::File& BatchWriter::NewFile(const Partition& partition) {
  const std::lock_guard lock(mutex_);
  const std::string name = fmt::format("{:08}-{:04}-{}", setup_.batch, files_.size(), setup_.writer_id);
  StagedFile& staged = files_.emplace_back(std::make_unique<File>())->staged;
  staged.final_path = JoinPath(partition.folder, "part-" + name + setup_.encoder.extension());
  staged.staged_path =
      setup_.in_place ? staged.final_path : JoinPath(setup_.staging_folder, fmt::format(".{}{}", name, kStagedSuffix));
  staged.partition_values = partition.values;
  return *files_.back();
}

void BatchWriter::WriteLargest() {
  const std::lock_guard relief(relief_mutex_);
  if (held_bytes_ <= kMaxBytesPerWorker * workers_.size()) return;
  std::vector<Partition*> partitions;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [folder, partition] : partitions_) partitions.push_back(partition.get());
  }
  // Those that stay add up to half of the bytes at most.
  const size_t least = held_bytes_ / partitions.size() / workers_.size() / 2;
  for (Partition* partition : partitions) {
    std::unique_lock lock(partition->mutex);
    if (partition->file == nullptr) continue;
    File& file = *partition->file;
    std::vector<std::unique_ptr<BlockBuilder>> large;
    for (auto& builder : std::exchange(file.builders, {})) {
      (builder->held_bytes() > least ? large : file.builders).push_back(std::move(builder));
    }
    ++file.loans;
    lock.unlock();
    for (const auto& builder : large) Write(file, TakeBlock(*builder));
    GiveBack(*partition, {.file = file});
  }
}

EncodedBlock BatchWriter::TakeBlock(BlockBuilder& builder) {
  held_bytes_ -= builder.held_bytes();
  return builder.Take();
}

void BatchWriter::Write(File& file, EncodedBlock block) {
  file.block_bytes += block.bytes.size();
  block_bytes_ += block.bytes.size();
  const std::lock_guard lock(file.mutex);
  if (HasOpenSlot(file)) {
    AppendBlock(file, std::move(block));
  } else {
    Spill(file, std::move(block));
  }
}

bool BatchWriter::HasOpenSlot(File& file) {
  if (file.has_slot || !file.spilled.empty()) return file.has_slot;
  const std::lock_guard lock(mutex_);
  file.has_slot = open_files_ < kMaxOpenFiles;
  if (file.has_slot) ++open_files_;
  return file.has_slot;
}

void BatchWriter::Spill(File& file, EncodedBlock block) {
  const std::lock_guard lock(spill_mutex_);
  if (spill_ == nullptr) {
    setup_.files.MakeFolders(ParentFolder(SpillPath()));
    spill_ = setup_.files.Create(SpillPath());
  }
  file.spilled.push_back({spill_size_, block.bytes.size(), std::move(block.summary)});
  spill_size_ += block.bytes.size();
  spill_->Append(block.bytes.view());
}

void BatchWriter::AppendBlock(File& file, EncodedBlock block) {
  if (file.out == nullptr) {
    const std::string path = JoinPath(setup_.folder, file.staged.final_path);
    // Now, so that a folder that cannot be made fails the batch before it is committed.
    setup_.files.MakeFolders(ParentFolder(path));
    file.out = setup_.in_place ? setup_.files.Create(path)
                               : setup_.files.CreateStaged(JoinPath(setup_.folder, file.staged.staged_path), path);
    Buffer header;
    setup_.encoder.WriteHeader(header);
    if (!header.empty()) file.out->Append(header.view());
    file.staged.size = header.size();
  }
  file.out->Append(block.bytes.view());
  file.blocks.push_back({file.staged.size, block.bytes.size(), std::move(block.summary)});
  file.staged.size += block.bytes.size();
}

void BatchWriter::Close(File& file, const ReadableFile* spill) {
  for (PlacedBlock& spilled : file.spilled) {
    EncodedBlock block{.summary = std::move(spilled.summary)};
    const size_t read = spill->ReadAt(spilled.offset, block.bytes.Extend(spilled.size), spilled.size);
    Require(read == spilled.size, "the spill file holds all that was written to it");
    AppendBlock(file, std::move(block));
  }
  for (const auto& builder : std::exchange(file.builders, {})) AppendBlock(file, TakeBlock(*builder));
  Buffer footer;
  setup_.encoder.WriteFooter(std::exchange(file.blocks, {}), footer);
  if (!footer.empty()) file.out->Append(footer.view());
  file.staged.size += footer.size();
  std::exchange(file.out, nullptr)->Close();
  file.closed = true;
  const std::lock_guard lock(mutex_);
  if (file.has_slot) --open_files_;
}

void BatchWriter::SyncNames() {
  std::set<std::string> distinct;
  for (const auto& file : files_) distinct.insert(ParentFolder(JoinPath(setup_.folder, file->staged.staged_path)));
  const std::vector<std::string> folders(distinct.begin(), distinct.end());
  setup_.syncers.ParallelFor(folders.size(),
                             [&](size_t index, size_t /*worker*/) { setup_.files.SyncFolder(folders[index]); });
}

std::string BatchWriter::SpillPath() const {
  const std::string name = fmt::format(".{:08}-{}.spill", setup_.batch, setup_.writer_id);
  return JoinPath(setup_.folder, JoinPath(setup_.staging_folder, name));
}

}  // namespace weir
