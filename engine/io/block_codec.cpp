#include "engine/io/block_codec.h"

#include <brotli/decode.h>
#include <bzlib.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <lzma.h>
#include <snappy.h>
#include <zstd.h>

#include <algorithm>

#include "engine/core/error.h"
#include "engine/io/compression.h"

namespace weir {
namespace {

// The most that a byte can expand to.
constexpr size_t kSnappyRatio = 32;
constexpr size_t kLz4Ratio = 256;
constexpr size_t kHadoopHeaderBytes = 8;
constexpr size_t kHadoopBlockBytes = size_t{128} << 10;  // Hadoop's reader has a buffer of twice this.
constexpr uint64_t kXzMemoryBytes = uint64_t{256} << 20;

uint8_t* Unsigned(const char* bytes) { return reinterpret_cast<uint8_t*>(const_cast<char*>(bytes)); }

struct Step {
  size_t read = 0;
  size_t written = 0;
  bool ended = false;
  bool failed = false;
};

// Calls `run(input, to, room)` until it reports an end with no input left, doubling the room as it fills.
template <class Run>
BlockStatus Drain(std::string_view input, size_t max_bytes, Buffer& out, Run run) {
  const size_t start = out.size();
  while (true) {
    const size_t written = out.size() - start;
    const size_t wanted = std::max({out.capacity() - out.size(), written, 4 * input.size(), size_t{4096}});
    const size_t room = std::min(wanted, max_bytes + 1 - written);
    char* to = out.Room(room);
    const Step step = run(input, to, room);
    if (step.failed) return BlockStatus::kDamaged;
    input.remove_prefix(step.read);
    out.AdvanceTo(to + step.written);
    if (written + step.written > max_bytes) return BlockStatus::kTooLarge;
    if (step.ended && input.empty()) return BlockStatus::kOk;
    if (step.read == 0 && step.written == 0) return BlockStatus::kDamaged;
  }
}

BlockStatus DecompressSnappy(std::string_view bytes, size_t max_bytes, Buffer& out) {
  size_t size = 0;
  if (!snappy::GetUncompressedLength(bytes.data(), bytes.size(), &size) || size > bytes.size() * kSnappyRatio) {
    return BlockStatus::kDamaged;
  }
  if (size > max_bytes) return BlockStatus::kTooLarge;
  return snappy::RawUncompress(bytes.data(), bytes.size(), out.Extend(size)) ? BlockStatus::kOk : BlockStatus::kDamaged;
}

BlockStatus DecompressZstd(std::string_view bytes, size_t max_bytes, Buffer& out) {
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> kContext(ZSTD_createDCtx(), ZSTD_freeDCtx);
  // Where all that is allowed already has room, the window of a stream and the copy out of it are spared.
  if (out.capacity() - out.size() >= max_bytes && !bytes.empty()) {
    char* to = out.Room(max_bytes);
    const size_t size = ZSTD_decompressDCtx(kContext.get(), to, max_bytes, bytes.data(), bytes.size());
    if (ZSTD_isError(size) == 0) {
      out.AdvanceTo(to + size);
      return BlockStatus::kOk;
    }
  }
  ZSTD_DCtx_reset(kContext.get(), ZSTD_reset_session_only);
  return Drain(bytes, max_bytes, out, [](std::string_view input, char* to, size_t room) {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer into{to, room, 0};
    const size_t status = ZSTD_decompressStream(kContext.get(), &into, &from);
    return Step{from.pos, into.pos, status == 0, ZSTD_isError(status) != 0};
  });
}

// ISA-L reads ahead of a raw stream's end, so bytes after it go unnoticed; some Avro writers leave a few there.
BlockStatus Inflate(bool gzip, std::string_view bytes, size_t max_bytes, Buffer& out) {
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  bool in_member = false;
  return Drain(bytes, max_bytes, out, [&](std::string_view input, char* to, size_t room) {
    if (!in_member) {
      isal_inflate_init(state.get());
      state->crc_flag = gzip ? ISAL_GZIP : ISAL_DEFLATE;
    }
    state->next_in = Unsigned(input.data());
    state->avail_in = static_cast<uint32_t>(input.size());
    state->next_out = Unsigned(to);
    state->avail_out = static_cast<uint32_t>(room);
    const bool failed = isal_inflate(state.get()) != ISAL_DECOMP_OK;
    in_member = state->block_state != ISAL_BLOCK_FINISH;
    const size_t unread = in_member || gzip ? state->avail_in : 0;
    return Step{input.size() - unread, room - state->avail_out, !in_member, failed};
  });
}

BlockStatus DecompressLz4(std::string_view bytes, size_t max_bytes, Buffer& out) {
  const size_t room = std::min(max_bytes, bytes.size() * kLz4Ratio);
  char* to = out.Room(room + 1);
  const int size = LZ4_decompress_safe(bytes.data(), to, static_cast<int>(bytes.size()), static_cast<int>(room));
  if (size < 0) return BlockStatus::kDamaged;  // LZ4 does not tell a lack of room from damage.
  out.AdvanceTo(to + size);
  return BlockStatus::kOk;
}

bool TakeBigEndian(std::string_view& bytes, size_t& value) {
  if (bytes.size() < sizeof(uint32_t)) return false;
  value = __builtin_bswap32(LoadUnaligned<uint32_t>(bytes.data()));
  bytes.remove_prefix(sizeof(uint32_t));
  return true;
}

// Each frame is the size of its contents, then one or more blocks, each after its own size.
bool DecompressHadoopFrames(std::string_view bytes, size_t max_bytes, Buffer& out) {
  const size_t limit = out.size() + max_bytes;
  while (!bytes.empty()) {
    size_t contents = 0;
    if (!TakeBigEndian(bytes, contents) || contents > limit - out.size()) return false;
    for (const size_t end = out.size() + contents; out.size() < end;) {
      size_t block = 0;
      if (!TakeBigEndian(bytes, block) || block > bytes.size()) return false;
      if (DecompressLz4(bytes.substr(0, block), end - out.size(), out) != BlockStatus::kOk) return false;
      bytes.remove_prefix(block);
    }
  }
  return true;
}

BlockStatus DecompressLz4Hadoop(std::string_view bytes, size_t max_bytes, Buffer& out) {
  const size_t start = out.size();
  if (DecompressHadoopFrames(bytes, max_bytes, out)) return BlockStatus::kOk;
  out.Truncate(start);
  return DecompressLz4(bytes, max_bytes, out);
}

BlockStatus DecompressBrotli(std::string_view bytes, size_t max_bytes, Buffer& out) {
  const std::unique_ptr<BrotliDecoderState, decltype(&BrotliDecoderDestroyInstance)> state(
      BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance);
  return Drain(bytes, max_bytes, out, [&](std::string_view input, char* to, size_t room) {
    const uint8_t* from = Unsigned(input.data());
    uint8_t* into = Unsigned(to);
    size_t unread = input.size();
    size_t unused = room;
    const auto result = BrotliDecoderDecompressStream(state.get(), &unread, &from, &unused, &into, nullptr);
    return Step{input.size() - unread, room - unused, result == BROTLI_DECODER_RESULT_SUCCESS,
                result == BROTLI_DECODER_RESULT_ERROR};
  });
}

BlockStatus DecompressBzip2(std::string_view bytes, size_t max_bytes, Buffer& out) {
  bz_stream stream{};
  Require(BZ2_bzDecompressInit(&stream, 0, 0) == BZ_OK, "bzip2 starts");
  const std::unique_ptr<bz_stream, decltype(&BZ2_bzDecompressEnd)> end(&stream, BZ2_bzDecompressEnd);
  return Drain(bytes, max_bytes, out, [&](std::string_view input, char* to, size_t room) {
    stream.next_in = const_cast<char*>(input.data());
    stream.avail_in = static_cast<unsigned>(input.size());
    stream.next_out = to;
    stream.avail_out = static_cast<unsigned>(room);
    const int status = BZ2_bzDecompress(&stream);
    return Step{input.size() - stream.avail_in, room - stream.avail_out, status == BZ_STREAM_END, status < 0};
  });
}

BlockStatus DecompressXz(std::string_view bytes, size_t max_bytes, Buffer& out) {
  lzma_stream stream{};
  Require(lzma_stream_decoder(&stream, kXzMemoryBytes, LZMA_CONCATENATED) == LZMA_OK, "xz starts");
  const std::unique_ptr<lzma_stream, decltype(&lzma_end)> end(&stream, lzma_end);
  return Drain(bytes, max_bytes, out, [&](std::string_view input, char* to, size_t room) {
    stream.next_in = Unsigned(input.data());
    stream.avail_in = input.size();
    stream.next_out = Unsigned(to);
    stream.avail_out = room;
    const lzma_ret status = lzma_code(&stream, LZMA_FINISH);
    const bool ended = status == LZMA_STREAM_END;
    return Step{input.size() - stream.avail_in, room - stream.avail_out, ended, !ended && status != LZMA_OK};
  });
}

void CompressSnappy(std::string_view bytes, Buffer& out) {
  char* to = out.Room(snappy::MaxCompressedLength(bytes.size()));
  size_t size = 0;
  snappy::RawCompress(bytes.data(), bytes.size(), to, &size);
  out.AdvanceTo(to + size);
}

void CompressDeflate(std::string_view bytes, Buffer& out) {
  constexpr size_t kGzipHeaderBytes = 10;
  constexpr size_t kGzipTrailerBytes = 8;
  Buffer member;
  Compress(Compression::kGzip, bytes, member);
  out.Append(member.view().substr(kGzipHeaderBytes, member.size() - kGzipHeaderBytes - kGzipTrailerBytes));
}

void CompressLz4(std::string_view bytes, Buffer& out) {
  const int size = static_cast<int>(bytes.size());
  const int room = LZ4_compressBound(size);
  char* to = out.Room(room);
  out.AdvanceTo(to + LZ4_compress_default(bytes.data(), to, size, room));
}

void CompressLz4Hadoop(std::string_view bytes, Buffer& out) {
  for (size_t at = 0; at < bytes.size(); at += kHadoopBlockBytes) {
    const std::string_view block = bytes.substr(at, kHadoopBlockBytes);
    const size_t header = out.size();
    out.Extend(kHadoopHeaderBytes);
    CompressLz4(block, out);
    char* next = StoreUnaligned(out.data() + header, __builtin_bswap32(block.size()));
    StoreUnaligned(next, __builtin_bswap32(out.size() - header - kHadoopHeaderBytes));
  }
}

void CompressBzip2(std::string_view bytes, Buffer& out) {
  constexpr int kLevel = 9;
  auto size = static_cast<unsigned>(bytes.size() + bytes.size() / 100 + 600);  // The bound in bzip2's manual.
  char* to = out.Room(size);
  char* from = const_cast<char*>(bytes.empty() ? "" : bytes.data());  // It refuses a null pointer.
  Require(BZ2_bzBuffToBuffCompress(to, &size, from, bytes.size(), kLevel, 0, 0) == BZ_OK, "bzip2 compresses any bytes");
  out.AdvanceTo(to + size);
}

void CompressXz(std::string_view bytes, Buffer& out) {
  constexpr uint32_t kLevel = 1;
  const size_t room = lzma_stream_buffer_bound(bytes.size());
  char* to = out.Room(room);
  size_t size = 0;
  const lzma_ret status = lzma_easy_buffer_encode(kLevel, LZMA_CHECK_CRC64, nullptr, Unsigned(bytes.data()),
                                                  bytes.size(), Unsigned(to), &size, room);
  Require(status == LZMA_OK, "xz compresses any bytes");
  out.AdvanceTo(to + size);
}

}  // namespace

void CompressBlock(BlockCodec codec, std::string_view bytes, Buffer& out) {
  if (bytes.size() > kMaxBlockBytes) Fail("BLOCK_TOO_LARGE", "a block of 2 GB or more cannot be compressed");
  switch (codec) {
    case BlockCodec::kNone:
      return out.Append(bytes);
    case BlockCodec::kSnappy:
      return CompressSnappy(bytes, out);
    case BlockCodec::kZstd:
      return Compress(Compression::kZstd, bytes, out);
    case BlockCodec::kGzip:
      return Compress(Compression::kGzip, bytes, out);
    case BlockCodec::kDeflate:
      return CompressDeflate(bytes, out);
    case BlockCodec::kLz4Raw:
      return CompressLz4(bytes, out);
    case BlockCodec::kLz4Hadoop:
      return CompressLz4Hadoop(bytes, out);
    case BlockCodec::kBzip2:
      return CompressBzip2(bytes, out);
    case BlockCodec::kXz:
      return CompressXz(bytes, out);
    case BlockCodec::kBrotli:
      Fail("CODEC_NOT_AVAILABLE", "brotli can be read, but not written", "use zstd");
  }
}

BlockStatus DecompressBlock(BlockCodec codec, std::string_view bytes, size_t max_bytes, Buffer& out) {
  if (bytes.size() > kMaxBlockBytes) return BlockStatus::kTooLarge;
  max_bytes = std::min(max_bytes, kMaxBlockBytes);
  switch (codec) {
    case BlockCodec::kNone:
      break;
    case BlockCodec::kSnappy:
      return DecompressSnappy(bytes, max_bytes, out);
    case BlockCodec::kZstd:
      return DecompressZstd(bytes, max_bytes, out);
    case BlockCodec::kGzip:
    case BlockCodec::kDeflate:
      return Inflate(codec == BlockCodec::kGzip, bytes, max_bytes, out);
    case BlockCodec::kLz4Raw:
      return DecompressLz4(bytes, max_bytes, out);
    case BlockCodec::kLz4Hadoop:
      return DecompressLz4Hadoop(bytes, max_bytes, out);
    case BlockCodec::kBrotli:
      return DecompressBrotli(bytes, max_bytes, out);
    case BlockCodec::kBzip2:
      return DecompressBzip2(bytes, max_bytes, out);
    case BlockCodec::kXz:
      return DecompressXz(bytes, max_bytes, out);
  }
  if (bytes.size() > max_bytes) return BlockStatus::kTooLarge;
  out.Append(bytes);
  return BlockStatus::kOk;
}

}  // namespace weir
