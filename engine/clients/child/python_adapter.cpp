#include "engine/clients/child/python_adapter.h"

#include <isa-l/crc.h>
#include <sys/mman.h>

#include "engine/core/buffer.h"
#include "engine/core/error.h"
#include "engine/io/descriptor.h"

// Each file's name and then its text, both ended by a zero byte. An empty name ends the list.
asm(R"(.pushsection .rodata
weir_python_adapter:
.irp module,__init__,__main__,_channel,_foreach,_functions,_handlers,_script,_state,_values
.asciz "weir/\module\().py"
.incbin "python/weir/\module\().py"
.byte 0
.endr
.byte 0
.popsection)");
extern "C" [[gnu::visibility("hidden")]] const char weir_python_adapter[];

namespace weir::child {
namespace {

template <class T>
void AppendEach(std::initializer_list<T> values, Buffer& out) {
  for (const T value : values) out.AppendFixed(value);
}

// Not compressed: each file's header and bytes, then the directory, then where that is.
class Zip {
 public:
  void Add(std::string_view name, std::string_view text) {
    constexpr uint16_t kVersion = 20;
    constexpr uint16_t kFirstDate = 0x21;
    const auto size = static_cast<uint32_t>(text.size());
    Buffer facts;
    AppendEach<uint16_t>({kVersion, 0, 0, 0, kFirstDate}, facts);  // No flags, compression or time.
    AppendEach<uint32_t>({crc32_gzip_refl(0, reinterpret_cast<const uint8_t*>(text.data()), size), size, size}, facts);
    AppendEach<uint16_t>({static_cast<uint16_t>(name.size()), 0}, facts);

    directory_.Append("PK\1\2");
    directory_.AppendFixed(kVersion);
    directory_.Append(facts.view());
    directory_.Append(std::string(10, '\0'));  // No comment or attributes, and the first disk.
    directory_.AppendFixed(static_cast<uint32_t>(bytes_.size()));
    directory_.Append(name);
    for (const std::string_view part : {std::string_view("PK\3\4"), facts.view(), name, text}) bytes_.Append(part);
    ++files_;
  }

  Buffer Finish() {
    const auto directory_start = static_cast<uint32_t>(bytes_.size());
    bytes_.Append(directory_.view());
    bytes_.Append("PK\5\6");
    AppendEach<uint16_t>({0, 0, files_, files_}, bytes_);  // One disk.
    AppendEach<uint32_t>({static_cast<uint32_t>(directory_.size()), directory_start}, bytes_);
    bytes_.AppendFixed<uint16_t>(0);
    return std::move(bytes_);
  }

 private:
  Buffer bytes_;
  Buffer directory_;
  uint16_t files_ = 0;
};

Buffer ZipOfAdapter() {
  Zip zip;
  for (std::string_view name = weir_python_adapter; !name.empty();) {
    const std::string_view text = name.end() + 1;
    zip.Add(name, text);
    name = text.end() + 1;
  }
  return zip.Finish();
}

std::string Publish(const Buffer& bytes) {
  Descriptor file(::memfd_create("weir.zip", MFD_CLOEXEC));
  if (!file || ::write(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
    Fail("IO_ERROR", fmt::format("cannot set out the Python adapter: {}", std::strerror(errno)));
  }
  return fmt::format("/proc/{}/fd/{}", ::getpid(), file.Release());
}

}  // namespace

const std::string& PythonAdapterPath() {
  static const std::string path = Publish(ZipOfAdapter());
  return path;
}

}  // namespace weir::child
