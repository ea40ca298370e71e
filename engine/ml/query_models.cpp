#include "engine/ml/query_models.h"

#include <algorithm>
#include <set>

#include "engine/core/text.h"
#include "engine/io/file_identity.h"
#include "engine/io/path.h"
#include "engine/ml/model_file.h"
#include "engine/ml/pipeline_model.h"

namespace weir::ml {
namespace {

// Text that changes when anything at or under `path` does.
std::string StampOf(FileSystem& files, const std::string& path, const FileInfo& info, int depth = 0) {
  constexpr int kMaxDepth = 8;
  if (!info.is_folder) return fmt::format("{} {} {} {}\n", info.name, info.size, info.modified, FileIdentity(path));
  std::vector<std::string> stamps;
  for (const FileInfo& entry : depth < kMaxDepth ? files.List(path) : std::vector<FileInfo>{}) {
    if (!entry.name.starts_with('.')) stamps.push_back(StampOf(files, JoinPath(path, entry.name), entry, depth + 1));
  }
  std::ranges::sort(stamps);
  return info.name + "/" + JoinText(stamps, "");
}

}  // namespace

class QueryModels::Model {
 public:
  Model(std::string name, std::string path, Location location)
      : name_(std::move(name)), path_(std::move(path)), location_(std::move(location)) {}

  const std::string& name() const { return name_; }
  const std::string& version() const { return version_; }
  bool is_used() const { return pipeline_ != nullptr; }
  const PipelineModel& pipeline() const { return *pipeline_; }

  // Returns the type of the predictions, which every later version must be able to give for such rows.
  Type AddUse(FileSystem& files, const Type& row_type) {
    try {
      if (!is_used()) ReadIfChanged(files);
    } catch (Error& error) {
      error.Locate(location_);
      throw;
    }
    return uses_.emplace_back(row_type, pipeline_->ResultType(row_type)).second;
  }

  // A look costs requests where the file is remote.
  bool IsDue(int64_t now) {
    constexpr int64_t kBetweenRemoteLooks = 5 * kMicrosPerSecond;
    if (IsRemotePath(path_) && std::abs(now - looked_at_) < kBetweenRemoteLooks) return false;
    looked_at_ = now;
    return true;
  }

  // If it throws, the version stays, and the same file is not read again unless the error may pass.
  void ReadIfChanged(FileSystem& files) {
    const std::string stamp = Stamp(files);
    if (stamp == stamp_) return;
    try {
      EncodedModel encoded = EncodedModel::Read(files, path_);
      if (is_used() && Stamp(files) != stamp) return;  // It is being written.
      if (encoded.version() != version_) {
        Adopt(encoded, /*may_lack_fields=*/false);
        unsaved_ = std::move(encoded);
      }
      stamp_ = stamp;
    } catch (const Error& error) {
      if (!error.details().transient) stamp_ = stamp;
      throw;
    }
  }

  void SaveCopy(FileSystem& files, const std::string& folder) {
    if (unsaved_) unsaved_->Write(files, JoinPath(folder, version_));
    unsaved_.reset();
  }

  void ReadCopy(FileSystem& files, const std::string& folder, const std::string& version) {
    if (version == version_) return;
    try {
      // The query was planned with the file that is there now, which may give more.
      Adopt(EncodedModel::Read(files, JoinPath(folder, version)), /*may_lack_fields=*/true);
    } catch (const Error& error) {
      Error::Details details = error.details();
      details.cause =
          fmt::format("a batch must run again with version {} of `{}`, but {}", version, name_, details.cause);
      details.remedy = fmt::format("run the query as it was, with that version at {}, until the batch is done", path_);
      throw Error(std::move(details));
    }
    unsaved_.reset();
    stamp_.reset();
  }

 private:
  std::string Stamp(FileSystem& files) const {
    const std::optional<FileInfo> info = files.Stat(path_);
    return info ? StampOf(files, path_, *info) : "";
  }

  void Adopt(const EncodedModel& encoded, bool may_lack_fields) {
    auto pipeline = std::make_unique<const PipelineModel>(encoded.Decode());
    for (const auto& [row_type, planned] : uses_) {
      const Type result = pipeline->ResultType(row_type);
      for (const Field& field : planned.fields()) {
        if (std::ranges::count(result.fields(), field) > 0) continue;
        if (may_lack_fields && !result.FindField(field.name)) continue;
        Fail("MODEL_MISMATCH", fmt::format("it gives {}, where the query expects {}", result.ToSql(), planned.ToSql()),
             "start the query again to use it");
      }
    }
    pipeline_ = std::move(pipeline);
    version_ = encoded.version();
  }

  std::string name_;
  std::string path_;
  Location location_;
  std::vector<std::pair<Type, Type>> uses_;  // The types of the rows and of their predictions.
  std::optional<std::string> stamp_;
  int64_t looked_at_ = 0;
  std::unique_ptr<const PipelineModel> pipeline_;
  std::string version_;
  std::optional<EncodedModel> unsaved_;  // While the checkpoint has no copy of this version.
};

void QueryModels::Add(std::string name, std::string path, Location location) {
  models_.push_back(std::make_shared<Model>(std::move(name), std::move(path), std::move(location)));
}

void QueryModels::DefinePredict(FunctionRegistry& functions) {
  functions.Add({"predict(model, row)", "What one of the query file's `models` makes of a struct."},
                [this](Call& call) { return BindPredict(call); });
}

ExprPtr QueryModels::BindPredict(Call& call) {
  const std::string name(call.RequireConstant(0, TypeId::kString)->Get<std::string_view>(0));
  if (!call.type(1).Is(TypeId::kStruct)) call.Mismatch(1, "a struct of the model's input columns, such as struct(*)");
  std::vector<std::string> names;
  for (const auto& model : models_) {
    names.push_back(model->name());
    if (!EqualsIgnoringCase(model->name(), name)) continue;
    return call.Make(
        model->AddUse(*files_, call.type(1)),
        [model](const KernelInput& in) { return model->pipeline().Predict(in.args[1], in.type); }, Volatility::kBatch);
  }
  FailAt(call.location, "UNKNOWN_MODEL", fmt::format("there is no model {}", Quoted(name)), SuggestName(name, names));
}

void QueryModels::Open(const std::string& folder, const ConnectorContext& run) {
  folder_ = folder;
  warn_ = run.warn;
  std::erase_if(models_, [](const auto& model) { return !model->is_used(); });
}

ModelVersions::Versions QueryModels::UseNewest(int64_t batch) {
  for (const auto& model : models_) {
    try {
      if (model->IsDue(clock_.NowMicros())) model->ReadIfChanged(*files_);
    } catch (const Error& error) {
      warn_(fmt::format("the model `{}` stays at version {}: {}", model->name(), model->version(), error.what()));
    }
    model->SaveCopy(*files_, folder_);
  }
  return Remember(batch);
}

void QueryModels::Use(int64_t batch, const Versions& versions) {
  for (const auto& model : models_) {
    const auto logged = versions.find(model->name());
    if (logged != versions.end()) model->ReadCopy(*files_, folder_, logged->second);
  }
  Remember(batch);
}

ModelVersions::Versions QueryModels::Remember(int64_t batch) {
  Versions versions;
  for (const auto& model : models_) versions[model->name()] = model->version();
  if (since_batch_.empty() || since_batch_.rbegin()->second != versions) since_batch_[batch] = versions;
  return versions;
}

void QueryModels::Committed(int64_t batch) {
  while (since_batch_.size() > 1 && std::next(since_batch_.begin())->first <= batch) {
    since_batch_.erase(since_batch_.begin());
    swept_ = false;
  }
  if (std::exchange(swept_, true)) return;
  std::set<std::string> needed;
  for (const auto& [first_batch, versions] : since_batch_) {
    for (const auto& [name, version] : versions) needed.insert(version);
  }
  for (const FileInfo& copy : files_->List(folder_)) {
    if (!needed.contains(copy.name)) files_->Remove(JoinPath(folder_, copy.name));
  }
}

}  // namespace weir::ml
