#include "state/snapshot.h"

#include <xxhash.h>

#include <set>

#include "checkpoint/sealed_file.h"
#include "engine/core/error.h"
#include "engine/io/path.h"

namespace weir {
namespace {

constexpr FileKind kSnapshot{"snapshot", 1};

// Returns the size and checksum of what it copied.
Snapshot::File Copy(FileSystem& from_files, const std::string& from, FileSystem& to_files, const std::string& to) {
  constexpr size_t kBlockBytes = size_t{1} << 20;
  const std::unique_ptr<ReadableFile> source = from_files.OpenToRead(from);
  const std::unique_ptr<WritableFile> target = to_files.Create(to);
  Snapshot::File copied;
  Buffer block;
  char* bytes = block.Room(kBlockBytes);
  while (const size_t read = source->ReadAt(copied.size, bytes, kBlockBytes)) {
    target->Append({bytes, read});
    copied.checksum = XXH3_64bits_withSeed(bytes, read, copied.checksum);
    copied.size += read;
  }
  target->Close();
  return copied;
}

Buffer Serialise(const Snapshot& snapshot) {
  Buffer out;
  out.AppendSized(snapshot.description);
  out.AppendVarint(snapshot.tables.size());
  for (const Snapshot::Table& table : snapshot.tables) {
    out.AppendVarint(table.rows);
    out.AppendVarint(table.memory_bytes);
  }
  for (const Snapshot::File& file : snapshot.files) {
    out.AppendSized(file.name);
    out.AppendSized(file.stored_name);
    out.AppendVarint(file.size);
    out.AppendFixed(file.checksum);
  }
  return out;
}

}  // namespace

Snapshot ReadSnapshot(FileSystem& files, const std::string& path) {
  const std::string payload = ReadSealedFile(files, path, kSnapshot);
  ByteReader in(payload);
  Snapshot snapshot{std::string(in.ReadSized())};
  for (uint64_t left = in.ReadVarint(); left > 0; --left) snapshot.tables.push_back({in.ReadVarint(), in.ReadVarint()});
  while (!in.AtEnd()) {
    snapshot.files.push_back(
        {std::string(in.ReadSized()), std::string(in.ReadSized()), in.ReadVarint(), in.ReadFixed<uint64_t>()});
    // Whoever can write a checkpoint can also seal its files, and must not choose where a restore writes.
    if (const Snapshot::File& file = snapshot.files.back();
        (file.name + file.stored_name).find('/') != std::string::npos) {
      throw Error({.code = "CHECKPOINT_DAMAGED",
                   .place = path,
                   .cause = "the snapshot names a file outside its folder",
                   .remedy = "restore it from a copy, or start afresh with a new checkpoint and output folder"});
    }
  }
  return snapshot;
}

void SnapshotFiles::Save(const std::string& local_folder, Snapshot snapshot, const std::string& path) {
  const std::string prefix = UniqueName() + "-";
  files_.MakeFolders(folder_);
  std::map<std::string, Snapshot::File> stored;
  for (const FileInfo& local : local_files_.List(local_folder)) {
    Snapshot::File& file = stored[local.name];
    if (local.name.ends_with(".sst") && stored_.contains(local.name)) {
      file = stored_.at(local.name);
    } else {
      file = Copy(local_files_, local_folder + "/" + local.name, files_, folder_ + "/" + prefix + local.name);
      file.name = local.name;
      file.stored_name = prefix + local.name;
    }
    snapshot.files.push_back(file);
  }
  files_.SyncFolder(folder_);
  WriteSealedFile(files_, path, kSnapshot, Serialise(snapshot).view(), IfExists::kReplace);
  stored_ = std::move(stored);
}

void SnapshotFiles::Restore(const Snapshot& snapshot, const std::string& local_folder) {
  local_files_.Remove(local_folder);
  local_files_.MakeFolders(local_folder);
  for (const Snapshot::File& file : snapshot.files) {
    const std::string path = folder_ + "/" + file.stored_name;
    const bool exists = files_.Stat(path).has_value();
    const Snapshot::File copied =
        exists ? Copy(files_, path, local_files_, local_folder + "/" + file.name) : Snapshot::File{};
    if (!exists || copied.size != file.size || copied.checksum != file.checksum) {
      throw Error({.code = "CHECKPOINT_DAMAGED",
                   .place = path,
                   .cause = exists ? "this state file is not as it was written" : "this state file is missing",
                   .remedy = "restore it from a copy, or start afresh with a new checkpoint and output folder"});
    }
  }
  for (const Snapshot::File& file : snapshot.files) stored_[file.name] = file;
}

void SnapshotFiles::RemoveAllBut(const std::vector<Snapshot>& kept) {
  std::set<std::string> used;
  for (const Snapshot& snapshot : kept) {
    for (const Snapshot::File& file : snapshot.files) used.insert(file.stored_name);
  }
  for (const FileInfo& file : files_.List(folder_)) {
    if (!used.contains(file.name)) files_.Remove(folder_ + "/" + file.name);
  }
}

}  // namespace weir
