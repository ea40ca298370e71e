#include "sources/statestore/stored_state.h"

#include "engine/core/error.h"
#include "state/changelog.h"
#include "state/description.h"

namespace weir {
namespace {

constexpr uint64_t kMemoryBytes = uint64_t{512} << 20;

class StoredBytes final : public Payload {
 public:
  explicit StoredBytes(std::vector<ValueParts::Part> kept)
      : Payload(sizeof(Buffer), /*owns_memory=*/true), parts_(std::make_unique<ValueParts>(std::move(kept))) {}

  void Save(const char* payload, Buffer& out) const override { out.Append(StoredState::BytesOf(payload)); }
  void Load(char* payload, ByteReader& in) const override {
    if (!in.AtEnd()) reinterpret_cast<Buffer*>(payload)->Append(in.Read(in.rest().size()));
  }
  ValueParts* parts() const override { return parts_.get(); }
  void Destroy(char* payload) const override { std::destroy_at(reinterpret_cast<Buffer*>(payload)); }
  size_t OwnedBytes(const char* payload) const override { return reinterpret_cast<const Buffer*>(payload)->capacity(); }

 private:
  std::unique_ptr<ValueParts> parts_;
};

}  // namespace

std::string ChangelogPath(const std::string& folder, int64_t version) {
  return fmt::format("{}/{}.changes", folder, version);
}

StoredState::StoredState(FileSystem& files, const std::string& folder, int64_t version)
    : files_(files),
      store_(files_, pool_,
             {.folder = folder, .budget = std::make_shared<StateBudget>(kMemoryBytes), .folder_is_shared = true}) {
  const std::string path = ChangelogPath(folder, version);
  if (!files_.Stat(path)) {
    throw Error({.code = "CHECKPOINT_DAMAGED", .place = path, .cause = "this changelog of the state is missing"});
  }
  description_ = ReadChangelogDescription(files_, path);
  for (ByteReader in(description_); !in.AtEnd();) {
    const std::string text(in.ReadSized());
    std::vector<ValueParts::Part> parts;
    for (uint64_t left = in.ReadVarint(); left > 0; --left)
      parts.push_back({std::string(in.ReadSized()), in.ReadVarint()});
    parts_.push_back(parts);
    std::erase_if(parts, [](const ValueParts::Part& part) { return part.name.empty(); });
    store_.Declare({text, std::make_shared<StoredBytes>(std::move(parts))});
  }
  store_.Recover(version);
}

}  // namespace weir
