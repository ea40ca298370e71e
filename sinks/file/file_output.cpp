#include "sinks/file/file_output.h"

#include <algorithm>

#include "engine/io/path.h"
#include "sinks/sink_position.h"

namespace weir {

FileOutput::FileOutput(const FileFormat& format, FileSinkSettings settings, const SinkSpec& spec,
                       const SinkInput& input, const SinkServices& services)
    : files_(services.files),
      settings_(std::move(settings)),
      schema_(input.schema),
      partitioning_(schema_, spec.partition_by, spec.partition_by_location, services.session),
      encoder_(format.make_encoder(partitioning_.stored_schema(), spec.options, services.session)) {}

void FileOutput::Open(const SinkContext& context) {
  workers_ = context.workers;
  syncers_ = &Syncers(workers_);
  files_.MakeFolders(settings_.folder);
  if (!context.query_id.empty()) {
    staging_folder_ = SinkLog::kFolderName;
    log_.emplace(files_, *syncers_, settings_.folder, context.query_id, settings_.retention);
    log_->CheckPosition(context.next_batch, settings_.allow_missing_batches);
    RequireLoggedIfHeld(settings_.folder, log_->newest_batch(), context);
    return Recover();
  }
  if (!files_.Stat(JoinPath(settings_.folder, kSparkLogFolder))) return;
  throw Error(
      {.code = "INVALID_SINK",
       .place = settings_.folder,
       .cause = fmt::format("a stream has written this folder, whose readers see only the files in its `{}` log",
                            kSparkLogFolder),
       .remedy = "give the batch query another `path`"});
}

void FileOutput::Recover() {
  if (!log_) return;
  log_->Recover(settings_.allow_missing_batches);
  const PieceRange held = log_->held();
  if (held.first == held.end) return;
  const std::unique_ptr<BatchWriter> writer = NewWriter(newest_batch());
  ReadHeldRows(files_, log_->folder(), schema_, held, [&](const Chunk& rows) { writer->Append(rows, 0); });
  Commit(newest_batch(), *writer);
}

std::unique_ptr<BatchWriter> FileOutput::NewWriter(BatchId id) {
  return std::make_unique<BatchWriter>(BatchWriter::Setup{.files = files_,
                                                          .syncers = *syncers_,
                                                          .encoder = *encoder_,
                                                          .partitioning = partitioning_,
                                                          .folder = settings_.folder,
                                                          .staging_folder = staging_folder_,
                                                          .batch = id,
                                                          .writer_id = UniqueName(),
                                                          .workers = workers_,
                                                          .limits = settings_.limits});
}

std::unique_ptr<HeldRowsWriter> FileOutput::NewHeldRows() const {
  return std::make_unique<HeldRowsWriter>(files_, log_->folder(), schema_, log_->next_piece());
}

void FileOutput::OpenForParts(size_t workers) {
  workers_ = workers;
  syncers_ = &Syncers(workers_);
  staging_folder_ = SinkLog::kFolderName;
}

std::string FileOutput::FinishPart(BatchWriter& writer) {
  Buffer receipt;
  for (const StagedFile& file : writer.Finish()) {
    receipt.AppendSized(file.staged_path);
    receipt.AppendSized(file.final_path);
    receipt.AppendVarint(file.size);
  }
  if (!receipt.empty()) files_.SyncFolder(JoinPath(settings_.folder, staging_folder_));
  return std::string(receipt.view());
}

void FileOutput::AddParts(BatchId id, std::span<const std::string> receipts) {
  if (Holds(id)) return;
  constexpr BatchId kBatchesPerSweep = 100;  // For the files of tasks that died or were replaced.
  if (id % kBatchesPerSweep == 0) log_->FindLeftovers();
  for (const std::string& receipt : receipts) {
    for (ByteReader in(receipt); !in.AtEnd();)
      parts_.push_back({std::string(in.ReadSized()), std::string(in.ReadSized()), in.ReadVarint()});
  }
}

void FileOutput::Commit(BatchId id, BatchWriter& writer) {
  std::vector<StagedFile> staged = writer.Finish();
  std::ranges::move(std::exchange(parts_, {}), std::back_inserter(staged));
  if (log_) return log_->CommitFiles(id, std::move(staged));
  Publish(files_, *syncers_, settings_.folder, staged);
}

}  // namespace weir
