#pragma once

#include "engine/io/file_system.h"
#include "engine/ml/stage.h"

// The file in which a fitted pipeline is kept. docs/models.md describes it.
namespace weir::ml {

// A pipeline as the file holds it.
class EncodedModel {
 public:
  explicit EncodedModel(std::span<const FittedStage> stages);
  // From such a file, or from a folder that Spark saved.
  static EncodedModel Read(FileSystem& files, const std::string& path);

  std::string version() const;  // A digest of the contents.
  std::vector<FittedStage> Decode() const;
  void Write(FileSystem& files, const std::string& path) const;  // Atomically and durably.

 private:
  explicit EncodedModel(std::string bytes) : bytes_(std::move(bytes)) {}

  std::string bytes_;
};

}  // namespace weir::ml
