#include "engine/formats/records/record_decoder.h"

#include "engine/formats/file_morsel.h"
#include "engine/formats/records/charset.h"

namespace weir {
namespace {

constexpr uint64_t kMorselBytes = 4 * BlockReader::kBlockBytes;
// A chunk ends with its block, unless rows are so wide that it would be very short.
constexpr size_t kFewestChunkRows = kChunkRows / 8;
constexpr size_t kMostBlocksInChunk = 4;

// What the morsels of one file share.
struct FileScan {
  FileScan(FileSystem& files, const FileRange& range, const Framing& framing, RowLayout layout, ParserFactory parsers,
           BadRecordHandler set_aside, ScanRequest request = {})
      : file(files, range, framing),
        layout(std::move(layout)),
        parsers(std::move(parsers)),
        set_aside(std::move(set_aside)),
        request(std::move(request)) {}

  TextFile file;
  RowLayout layout;
  ParserFactory parsers;
  BadRecordHandler set_aside;
  ScanRequest request;

  std::string_view path() const { return file.range().path; }
  void EndMorsel() const { file.Release(); }
};

// A morsel that is being read.
class OpenMorsel {
 public:
  OpenMorsel(const FileScan& scan, uint64_t begin, uint64_t end)
      : scan_(scan),
        parser_(scan.parsers(scan.file, scan.layout)),
        blocks_(scan.file, begin, end),
        rows_(scan.layout) {}

  std::optional<Chunk> Next() {
    for (size_t blocks = 0; blocks < kMostBlocksInChunk && rows_.size() < kFewestChunkRows; ++blocks) {
      if (at_ == block_.end && !NextBlock()) {
        if (rows_.size() == 0) return std::nullopt;
        break;
      }
      rows_.Retain(block_.memory);
      while (at_ < block_.end && !rows_.full()) ParseSome();
    }
    parser_->FinishRows(rows_);
    return rows_.Finish();
  }

 private:
  bool NextBlock() {
    const bool found = blocks_.Next(block_);
    at_ = block_.begin;
    valid_utf8_ = found && IsValidUtf8({block_.begin, block_.end});
    return found;
  }

  // In a block with invalid UTF-8, records are taken one at a time, to find those that hold it.
  void ParseSome() {
    const char* start = at_;
    const size_t first_row = rows_.size();
    const RecordParser::Progress progress = parser_->Parse(block_, at_, valid_utf8_ ? block_.end : at_ + 1, rows_);
    at_ = progress.next;
    if (!valid_utf8_ && !progress.skipped && !IsValidUtf8({start, at_})) {
      rows_.ReplaceWithNulls(first_row);
      Reject(progress.malformed.value_or(WithoutLineEnd({start, at_})), first_row, [] {
        return Flaw{"the record is not valid UTF-8", std::string(kEncodingRemedy)};
      });
    } else if (progress.malformed) {
      Reject(*progress.malformed, progress.first_row, [&] { return parser_->DescribeFlaw(*progress.malformed); });
    }
    if (progress.cut_short) {
      blocks_.Unread(block_, at_);
      at_ = block_.end;
    }
  }

  std::string_view WithoutLineEnd(std::string_view record) const {
    const Framing& framing = scan_.file.framing();
    if (framing.unit == Framing::Unit::kFile) return record;
    if (!framing.line_ends.is_custom()) return record.substr(0, record.find_last_not_of("\r\n") + 1);
    return record.substr(0, record.size() - framing.line_ends.text().size());
  }

  template <class Describe>
  void Reject(std::string_view record, size_t first_row, Describe describe) {
    const ParseMode mode = scan_.layout.mode;
    if (mode == ParseMode::kPermissive) return rows_.KeepCorruptRecord(first_row, record);
    rows_.Drop(first_row);
    if (mode != ParseMode::kDropMalformed) Report(record, describe());
  }

  void Report(std::string_view record, Flaw flaw) const {
    BadRecord bad{scan_.file.PlaceOf(block_.OffsetOf(record.data())), std::string(record), std::move(flaw.cause),
                  std::move(flaw.remedy)};
    if (!scan_.set_aside) FailMalformed(std::move(bad));
    scan_.set_aside(std::move(bad));
  }

  const FileScan& scan_;
  std::unique_ptr<RecordParser> parser_;
  BlockReader blocks_;
  RowBuilder rows_;
  Block block_;
  const char* at_ = nullptr;
  bool valid_utf8_ = true;
};

}  // namespace

void FailMalformed(BadRecord record) {
  throw Error({.code = "MALFORMED_RECORD_IN_PARSING",
               .place = std::move(record.place),
               .cause = std::move(record.cause),
               .remedy = (record.remedy.empty() ? "correct the record" : record.remedy) +
                         "; or set the option `badRecordsPath` to put such records aside, or `mode` to PERMISSIVE or "
                         "DROPMALFORMED"});
}

std::optional<uint64_t> RecordDecoder::EndOfWholeRecords(FileSystem& files, const FileRange& range) const {
  const TextFile file(files, range, framing_);
  return file.CanBeCut() ? std::optional(file.EndOfWholeRecords()) : std::nullopt;
}

// Only decompressing all of it can tell.
void RecordDecoder::RequireWhole(FileSystem& files, const FileRange& range) const {
  if (!ShowsItsEnd(range.path)) return;
  constexpr size_t kPieceBytes = BlockReader::kBlockBytes;
  const auto stream = Decompress(CompressionOf(range.path), OpenByteRange(files, range.path, 0, range.end), range.path);
  for (Buffer piece; stream->Read(piece.Room(kPieceBytes), kPieceBytes) == kPieceBytes;) {
  }
}

Morsels RecordDecoder::Read(FileSystem& files, const FileRange& range, const Type& schema, const ScanRequest& request,
                            const BadRecordHandler& set_aside) const {
  MalformedPolicy policy = policy_;
  if (set_aside) policy.mode = ParseMode::kStrict;
  const auto scan = std::make_shared<const FileScan>(files, range, framing_,
                                                     RowLayout(schema, request.columns, policy, request.use.get()),
                                                     ParsersOfOneFile(), set_aside, request);
  Morsels morsels;
  for (uint64_t begin = range.begin; begin < range.end;) {
    const bool last = !scan->file.CanBeCut() || range.end - begin < kMorselBytes + kMorselBytes / 4;
    const uint64_t end = last ? BlockReader::kToTheEnd : begin + kMorselBytes;
    morsels.push_back(std::make_unique<FileMorsel<OpenMorsel, const FileScan>>(scan, begin, end));
    begin = end;
  }
  return morsels;
}

void RecordDecoder::Survey(FileSystem& files, const FileRange& range, ParserFactory parsers,
                           BadRecordHandler malformed) const {
  MalformedPolicy policy = policy_;
  policy.mode = ParseMode::kStrict;
  const FileScan scan(files, range, framing_, RowLayout(Type::Struct({}), policy), std::move(parsers),
                      std::move(malformed));
  for (OpenMorsel whole(scan, range.begin, BlockReader::kToTheEnd); whole.Next();) {
  }
}

}  // namespace weir
