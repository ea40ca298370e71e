#include "state/changelog.h"

#include <lz4.h>

#include "checkpoint/sealed_file.h"
#include "engine/core/error.h"
#include "engine/io/path.h"

namespace weir {
namespace {

constexpr FileKind kChangelog{"changelog", 1};
// Compressed in pieces of this size, which stay in cache and far below LZ4's limit.
constexpr size_t kPieceBytes = size_t{256} << 10;
constexpr size_t kMostLz4Ratio = 255;
constexpr int kAcceleration = 8;

void WriteBlock(const KeyRange& range, std::string_view changes, Buffer& out) {
  for (const size_t number : {range.table, range.first_group, range.groups, changes.size()}) out.AppendVarint(number);
  for (size_t at = 0; at < changes.size(); at += kPieceBytes) {
    const int size = static_cast<int>(std::min(kPieceBytes, changes.size() - at));
    const int bound = LZ4_compressBound(size);
    char* header = out.Room(sizeof(int32_t) + bound);
    const int32_t written =
        LZ4_compress_fast(changes.data() + at, header + sizeof(int32_t), size, bound, kAcceleration);
    out.AdvanceTo(StoreUnaligned(header, written) + written);
  }
}

[[noreturn]] void FailMalformed() { Fail("MALFORMED_BYTES", "a block of the changelog is malformed"); }

ChangeBlock ReadBlock(ByteReader& in) {
  ChangeBlock block{{in.ReadVarint(), in.ReadVarint(), in.ReadVarint()}, in.ReadVarint()};
  if (block.size / kMostLz4Ratio > in.rest().size()) FailMalformed();
  for (size_t at = 0; at < block.size; at += kPieceBytes) block.pieces.push_back(in.Read(in.ReadFixed<uint32_t>()));
  return block;
}

struct Header {
  explicit Header(ByteReader& in)
      : description(in.ReadSized()), parts_name(in.ReadSized()), earlier_parts(in.ReadVarint()) {}

  std::string_view description;
  std::string_view parts_name;
  uint64_t earlier_parts;
};

std::string PartPath(std::string_view beside, std::string_view parts_name, size_t part) {
  return fmt::format("{}/{}-{}{}", ParentFolder(beside), LastName(parts_name), part, kChangelogPart);
}

std::vector<ChangeBlock> ReadBlocks(ByteReader in) {
  std::vector<ChangeBlock> blocks;
  while (!in.AtEnd()) blocks.push_back(ReadBlock(in));
  return blocks;
}

}  // namespace

void ChangeBlock::Decompress(Buffer& changes) const {
  changes.Clear();
  changes.Room(size);
  for (const std::string_view piece : pieces) {
    const int bytes = static_cast<int>(std::min(kPieceBytes, size - changes.size()));
    if (LZ4_decompress_safe(piece.data(), changes.Extend(bytes), static_cast<int>(piece.size()), bytes) != bytes)
      FailMalformed();
  }
}

ChangelogWriter::ChangelogWriter(FileSystem& files, std::string stem, std::string description, size_t part_bytes)
    : files_(files), stem_(std::move(stem)), description_(std::move(description)), part_bytes_(part_bytes) {
  StartPart();
}

void ChangelogWriter::StartPart() {
  part_.AppendSized(description_);
  part_.AppendSized(parts_name_);
  part_.AppendVarint(part_sizes_.size());
}

void ChangelogWriter::StorePart() {
  AwaitParts();
  // Unique, since a replaced writer may still be at work on the same batch.
  if (parts_name_.empty()) parts_name_ = fmt::format("{}.{}", LastName(stem_), UniqueName());
  const std::string path = PartPath(stem_, parts_name_, part_sizes_.size());
  part_sizes_.push_back(part_.size());
  storing_ = std::async(std::launch::async, [&files = files_, path, full = std::exchange(part_, {})]() mutable {
    WriteSealedFile(files, path, kChangelog, std::exchange(full, {}).view(), IfExists::kFail);
  });
  StartPart();
}

void ChangelogWriter::AwaitParts() const {
  if (storing_.valid()) storing_.get();
}

ChangelogWriter::Place ChangelogWriter::Add(const KeyRange& range, std::string_view changes) {
  Buffer block;
  WriteBlock(range, changes, block);
  const std::lock_guard lock(mutex_);
  if (changed_bytes_ > 0 && part_.size() + block.size() > part_bytes_) StorePart();
  // Pages that are never touched cost nothing, whereas growing step by step copies.
  if (part_.size() > kPieceBytes && part_.size() < part_bytes_) part_.Room(part_bytes_ - part_.size());
  changed_bytes_ += changes.size();
  part_.Append(block.view());
  return {part_sizes_.size(), part_.size() - block.size(), block.size()};
}

void ChangelogWriter::ReadBack(const Place& place, Buffer& changes) {
  Buffer block;
  std::unique_lock lock(mutex_);
  if (place.part == part_sizes_.size()) {
    block.Append(part_.view().substr(place.offset, place.size));
    lock.unlock();
  } else {
    if (place.part + 1 == part_sizes_.size()) AwaitParts();
    const size_t from_end = part_sizes_[place.part] - place.offset;
    lock.unlock();
    const std::unique_ptr<ReadableFile> file = files_.OpenToRead(PartPath(stem_, parts_name_, place.part));
    block.Truncate(file->ReadAt(file->size() - from_end, block.Room(place.size), place.size));
  }
  ByteReader in(block.view());
  ReadBlock(in).Decompress(changes);
}

void ChangelogWriter::Store(const std::string& path) {
  AwaitParts();
  WriteSealedFile(files_, path, kChangelog, part_.view(), IfExists::kFail);
}

void ReadChangelog(FileSystem& files, const std::string& path, const std::function<void(std::string_view)>& description,
                   const std::function<void(std::span<const ChangeBlock>)>& blocks) {
  const std::string last = ReadSealedFile(files, path, kChangelog);
  ByteReader in(last);
  const Header header(in);
  description(header.description);
  for (size_t part = 0; part < header.earlier_parts; ++part) {
    const std::string part_path = PartPath(path, header.parts_name, part);
    if (!files.Stat(part_path)) {
      throw Error({.code = "CHECKPOINT_DAMAGED",
                   .place = part_path,
                   .cause = "this part of a changelog of the state is missing",
                   .remedy = "restore it from a copy, or start afresh with a new checkpoint and output folder"});
    }
    const std::string payload = ReadSealedFile(files, part_path, kChangelog);
    ByteReader earlier(payload);
    if (Header(earlier).earlier_parts != part) FailMalformed();
    blocks(ReadBlocks(earlier));
  }
  blocks(ReadBlocks(in));
}

std::string ReadChangelogDescription(FileSystem& files, const std::string& path) {
  return std::string(ByteReader(ReadSealedFile(files, path, kChangelog)).ReadSized());
}

}  // namespace weir
