#include "engine/formats/parquet/leaf_reader.h"

#include <algorithm>
#include <array>
#include <bit>

#include "engine/formats/parquet/errors.h"

namespace weir::parquet {
namespace {

constexpr size_t kLevelBlock = 4096;
constexpr size_t kMaxBatchEntries = size_t{1} << 26;

uint8_t* AsLevels(char* bytes) { return reinterpret_cast<uint8_t*>(bytes); }
std::span<const uint8_t> LevelsIn(Buffer& buffer) { return {AsLevels(buffer.data()), buffer.size()}; }

// How many of the next `count` levels are `level`.
size_t ReadAndCount(HybridDecoder<uint8_t>& runs, size_t count, uint8_t level) {
  std::array<uint8_t, kLevelBlock> block;
  size_t equal = 0;
  while (count > 0) {
    const size_t taken = std::min(count, block.size());
    runs.Read(block.data(), taken);
    equal += CountEqual(block.data(), taken, level);
    count -= taken;
  }
  return equal;
}

// Moves the first `present` values apart, to the slots that are not null. A null slot gets a neighbour's value.
template <class T>
void Spread(T* __restrict values, size_t present, const uint8_t* __restrict nulls, size_t slots) {
  while (slots > present) {
    --slots;
    present -= 1 - nulls[slots];
    values[slots] = values[present];
  }
}

}  // namespace

void PageDirectory::Add(const Entry& entry) {
  const std::lock_guard lock(mutex_);
  if (entries_.empty() || entry.offset > entries_.back().offset) entries_.push_back(entry);
}

std::optional<PageDirectory::Entry> PageDirectory::LastStartingBy(uint64_t row) {
  const std::lock_guard lock(mutex_);
  const auto after = std::ranges::upper_bound(entries_, row, {}, &Entry::rows_before);
  return after == entries_.begin() ? std::nullopt : std::optional(after[-1]);
}

LeafReader::LeafReader(const LeafPlan& plan, const ReadableFile& file, const ColumnMetadata& chunk, Window window,
                       PageDirectory& directory)
    : plan_(plan), pages_(file, chunk, std::move(window)), directory_(directory), total_values_(chunk.values) {}

LeafBatch LeafReader::Read(uint64_t first, size_t rows) {
  if (first > rows_started_) SkipTo(first);
  StartBatch();
  plan_.levels.repetition == 0 ? ReadFlat(rows) : ReadRepeated(rows);
  column_->Resize(decoded_);
  InsertNulls();
  return {reusable_ ? column_ : std::move(column_), LevelsIn(definitions_), LevelsIn(repetitions_)};
}

void LeafReader::SkipTo(uint64_t row) {
  if (left_in_page_ > 0 && RowAfterPage() <= row) {
    rows_started_ = RowAfterPage();
    left_in_page_ = 0;
  }
  if (left_in_page_ == 0) SkipPages(row);
  if (plan_.levels.repetition == 0) return SkipInPage(row - rows_started_);
  do {  // Even no rows may leave the end of an earlier one to drop.
    StartBatch();
    ReadRepeated(std::min<uint64_t>(row - rows_started_, kChunkRows));
  } while (rows_started_ < row);
}

// Loads the page in which `row` starts.
void LeafReader::SkipPages(uint64_t row) {
  while (true) {
    // Not before the first data page, as the dictionary precedes it.
    const auto known = values_started_ > 0 ? directory_.LastStartingBy(row) : std::nullopt;
    if (known && known->offset > pages_.next_offset()) {
      pages_.Seek(known->offset);
      rows_started_ = known->rows_before;
      values_started_ = known->values_before;
    }
    const PageHeader& header = NextDataPage();
    const bool must_count_rows = !row_after_page_;
    if (must_count_rows) LoadDataPage(header);
    if (RowAfterPage() > row) {
      if (!must_count_rows) LoadDataPage(header);
      return;
    }
    rows_started_ = RowAfterPage();
  }
}

void LeafReader::SkipInPage(size_t count) {
  const uint8_t greatest = plan_.levels.definition;
  values_->Skip(greatest == 0 ? count : ReadAndCount(definition_runs_, count, greatest));
  left_in_page_ -= count;
  rows_started_ += count;
}

uint64_t LeafReader::RowAfterPage() {
  if (!row_after_page_) {
    const std::span<const uint8_t> ahead = LevelsIn(ahead_).subspan(ahead_used_);
    HybridDecoder<uint8_t> rest = repetition_runs_;
    row_after_page_ =
        rows_started_ + CountEqual(ahead.data(), ahead.size(), 0) + ReadAndCount(rest, left_in_page_ - ahead.size(), 0);
  }
  return *row_after_page_;
}

const PageHeader& LeafReader::NextDataPage() {
  page_ = {};
  while (true) {
    const uint64_t offset = pages_.next_offset();
    const PageHeader& header = pages_.Next();
    if (header.type == PageType::kDictionary) LoadDictionary(header);
    if (header.type != PageType::kData && header.type != PageType::kDataV2) continue;
    Expect(header.type == PageType::kData ? header.data && !header.data_v2 : header.data_v2.has_value(),
           "a page lacks its header");
    const int64_t values = header.data_v2 ? header.data_v2->values : header.data->values;
    Expect(values >= 0 && values_started_ + values <= total_values_, "a column has more values than it says");
    if (values == 0) continue;
    directory_.Add({offset, rows_started_, values_started_});
    values_started_ += values;
    left_in_page_ = values;
    row_after_page_ = plan_.levels.repetition == 0 ? std::optional(rows_started_ + values) : std::nullopt;
    return header;
  }
}

// Its values are converted once, here.
void LeafReader::LoadDictionary(const PageHeader& header) {
  Expect(header.dictionary && !dictionary_ && values_started_ == 0, "a dictionary is out of place");
  const PageBytes page = pages_.Load();
  const auto count = static_cast<size_t>(header.dictionary->values);
  const size_t least_bytes = plan_.physical == Physical::kFixedBytes ? plan_.fixed_bytes : sizeof(int32_t);
  Expect(count <= (plan_.physical == Physical::kBoolean ? 2 : page.bytes.size() / least_bytes),
         "a dictionary has fewer values than it says");
  dictionary_ = Column::Make(plan_.type);
  if (plan_.type.IsBytes()) dictionary_->Retain(page.owner);
  Decode(*MakeValueDecoder(Encoding::kPlain, plan_.physical, plan_.fixed_bytes, page.bytes), count, *dictionary_, 0);
}

void LeafReader::LoadDataPage(const PageHeader& header) {
  page_ = pages_.Load();
  ByteReader page(page_.bytes);
  const auto [repetition, definition] = plan_.levels;
  if (const auto& v2 = header.data_v2) {
    repetition_runs_ = {page.Read(v2->repetition_bytes), std::bit_width<size_t>(repetition)};
    definition_runs_ = {page.Read(v2->definition_bytes), std::bit_width<size_t>(definition)};
  } else {
    repetition_runs_ = LevelsOfFirstVersion(page, header.data->repetition_encoding, repetition, repacked_repetitions_);
    definition_runs_ = LevelsOfFirstVersion(page, header.data->definition_encoding, definition, repacked_definitions_);
  }
  ahead_.Clear();
  ahead_used_ = 0;
  const Encoding encoding = header.data_v2 ? header.data_v2->encoding : header.data->encoding;
  uses_dictionary_ = encoding == Encoding::kPlainDictionary || encoding == Encoding::kRleDictionary;
  if (uses_dictionary_ && !dictionary_) dictionary_ = Column::Make(plan_.type);  // The page may be all null.
  values_ = uses_dictionary_ ? MakeDictionaryDecoder(*dictionary_, page.rest())
                             : MakeValueDecoder(encoding, plan_.physical, plan_.fixed_bytes, page.rest());
}

HybridDecoder<uint8_t> LeafReader::LevelsOfFirstVersion(ByteReader& page, Encoding encoding, uint8_t greatest,
                                                        Buffer& scratch) const {
  if (greatest == 0) return {};
  const size_t width = std::bit_width<size_t>(greatest);
  if (encoding == Encoding::kRle) return {page.Read(page.ReadFixed<uint32_t>()), width};
  Expect(encoding == Encoding::kBitPacked, "a page's levels have an unknown encoding");
  // The oldest files pack levels from the highest bit down.
  const std::string_view bytes = page.Read((left_in_page_ * width + 7) / 8);
  std::vector<uint8_t> levels(left_in_page_);
  for (size_t bit = 0; bit < levels.size() * width; ++bit) {
    levels[bit / width] = levels[bit / width] << 1 | (bytes[bit / 8] >> (7 - bit % 8) & 1);
  }
  scratch.Clear();
  EncodeHybrid<uint8_t>(levels, width, scratch);
  scratch.Room(kPadding);
  return {scratch.view(), width};
}

// The last batch's column is filled again if nobody holds it, since a new one would be zeroed first.
void LeafReader::StartBatch() {
  if (!reusable_ || column_.use_count() != 1 || column_->nulls() != nullptr) {
    column_ = Column::Make(plan_.type);
    reusable_ = true;
    retains_dictionary_ = false;
  }
  decoded_ = 0;
  definitions_.Clear();
  repetitions_.Clear();
}

void LeafReader::ReadFlat(size_t rows) {
  column_->Reserve(rows);
  while (rows > 0) {
    if (left_in_page_ == 0) LoadDataPage(NextDataPage());
    const size_t taken = std::min(rows, left_in_page_);
    ReadEntries(taken);
    rows_started_ += taken;
    rows -= taken;
  }
}

// A row ends only where the next starts, which may be in a later page.
void LeafReader::ReadRepeated(size_t rows) {
  while (left_in_page_ > 0 || values_started_ < total_values_) {
    if (left_in_page_ == 0) LoadDataPage(NextDataPage());
    if (ahead_used_ == ahead_.size()) {
      const size_t count = std::min(left_in_page_, kLevelBlock);
      ahead_.Clear();
      ahead_used_ = 0;
      repetition_runs_.Read(AsLevels(ahead_.Extend(count)), count);
    }
    const std::span<const uint8_t> ahead = LevelsIn(ahead_).subspan(ahead_used_);
    size_t taken = ahead.size();
    size_t starts = CountEqual(ahead.data(), taken, 0);
    if (starts > rows) {
      for (taken = starts = 0; (starts += static_cast<size_t>(ahead[taken] == 0)) <= rows;) ++taken;
      starts = rows;
    }
    if (repetitions_.size() + taken > kMaxBatchEntries) {
      Fail("COLLECTION_SIZE_LIMIT_EXCEEDED", fmt::format("a few rows hold over {} elements", kMaxBatchEntries));
    }
    repetitions_.Append(ahead_.view().substr(ahead_used_, taken));
    ahead_used_ += taken;
    ReadEntries(taken);
    rows_started_ += starts;
    rows -= starts;
    if (taken < ahead.size()) return;
  }
  Expect(rows == 0, "a column has fewer rows than its row group");
}

void LeafReader::ReadEntries(size_t count) {
  left_in_page_ -= count;
  if (plan_.levels.definition > 0) {
    uint8_t* levels = AsLevels(definitions_.Extend(count));
    definition_runs_.Read(levels, count);
    count = CountEqual(levels, count, plan_.levels.definition);
  }
  if (count == 0) return;
  const bool is_bytes = plan_.type.IsBytes();
  if (uses_dictionary_) {
    if (is_bytes && !std::exchange(retains_dictionary_, true)) column_->Retain(dictionary_);
  } else if (is_bytes || plan_.physical >= Physical::kBytes) {
    reusable_ = false;
    if (is_bytes) column_->Retain(page_.owner);
  }
  Decode(*values_, count, *column_, std::exchange(decoded_, decoded_ + count));
}

void LeafReader::Decode(ValueDecoder& decoder, size_t count, Column& into, size_t first) {
  if (into.size() < first + count) into.Resize(first + count);
  char* to = into.mutable_values<char>() + first * plan_.type.width();
  if (!plan_.convert || (&decoder == values_.get() && uses_dictionary_)) return decoder.Read(count, to, into.arena());
  char* decoded = unconverted_.Room(count * DecodedWidth(plan_.physical));
  decoder.Read(count, decoded, into.arena());
  plan_.convert(decoded, count, to, into.arena());
}

void LeafReader::InsertNulls() {
  const size_t present = column_->size();
  const std::span<const uint8_t> levels = LevelsIn(definitions_);
  const uint8_t least = plan_.slot_definition;
  const uint8_t greatest = plan_.levels.definition;
  if (levels.size() <= present) return;
  Expect(present + CountBelow(levels, greatest) == levels.size(), "a value is nested deeper than its column");
  const size_t slots = levels.size() - CountBelow(levels, least);
  if (slots == present) return;

  column_->Resize(slots);
  uint8_t* __restrict nulls = column_->mutable_nulls();
  if (slots == levels.size()) {
    MarkBelow(levels, greatest, nulls);
  } else {
    for (size_t i = 0, slot = 0; slot < slots; ++i) {
      nulls[slot] = static_cast<uint8_t>(levels[i] != greatest);
      slot += static_cast<size_t>(levels[i] >= least);
    }
  }
  VisitStorage(plan_.type,
               [&]<class T>(std::type_identity<T>) { Spread(column_->mutable_values<T>(), present, nulls, slots); });
}

}  // namespace weir::parquet
