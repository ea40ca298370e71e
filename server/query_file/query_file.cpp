#include "server/query_file/query_file.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "engine/core/text.h"
#include "engine/io/path.h"
#include "server/query_file/cluster_spec.h"
#include "server/query_file/config.h"
#include "server/query_file/parameters.h"
#include "server/query_file/user_code.h"

namespace weir {
namespace {

using Keys = std::vector<std::string>;

Keys Joined(Keys keys, const Keys& more) {
  keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

// With `outputs`, these move under each output.
Keys OwnOutputKeys() { return {"sql", "output_mode", "for_each_batch", "sink", "late_rows"}; }
// These may stand at the top as well, for all outputs.
Keys AllOutputKeys() { return Joined(OwnOutputKeys(), {"trigger", "state_ttl"}); }

// The names of sources and outputs become those of folders in the checkpoint.
const std::string& FolderName(const Setting& entry) {
  constexpr size_t kMaxBytes = 128;
  const std::string& name = entry.name();
  const auto unfit = [](unsigned char c) { return c < ' ' || c == '/'; };
  if (name.empty() || name.size() > kMaxBytes || name.starts_with('.') || std::ranges::any_of(name, unfit)) {
    FailAt(entry.name_location(), "INVALID_NAME", fmt::format("{} cannot name a folder", Quoted(name)),
           fmt::format("use up to {} bytes, with no slash and no dot at the start", kMaxBytes));
  }
  return name;
}

std::vector<Setting> EntriesOf(const Section& section, std::string_view key) {
  const Setting* map = section.Find(key);
  return map != nullptr ? map->Entries() : std::vector<Setting>{};
}

std::vector<Setting> ItemsOf(const Section& section, std::string_view key) {
  const Setting* list = section.Find(key);
  return list != nullptr ? list->Items() : std::vector<Setting>{};
}

std::optional<int64_t> OptionalDuration(const Section& section, std::string_view key) {
  const Setting* setting = section.Find(key);
  if (setting == nullptr) return std::nullopt;
  const int64_t duration = setting->Duration();
  if (duration == 0) setting->Reject("longer than 0");
  return duration;
}

ColumnName ReadColumnName(const Setting& setting) { return {setting.Text(), setting.location()}; }

WatermarkSpec ReadWatermark(const Setting& setting) {
  const Section section(setting, {"column", "delay", "max_ahead", "idle_after", "per_partition"});
  WatermarkSpec watermark{.column = ReadColumnName(section.Get("column")),
                          .delay = section.Get("delay").Duration() / kMicrosPerMilli * kMicrosPerMilli};
  if (const Setting* ahead = section.Find("max_ahead")) {
    watermark.max_ahead =
        EqualsIgnoringCase(ahead->Text(), "unlimited") ? std::nullopt : std::optional(ahead->Duration());
  }
  if (const Setting* idle = section.Find("idle_after")) watermark.idle_after = idle->Duration();
  if (const Setting* each = section.Find("per_partition")) watermark.per_partition = each->Boolean();
  return watermark;
}

DropDuplicatesSpec ReadDropDuplicates(const Setting& setting) {
  const Section section(setting, {"columns", "within_watermark"});
  DropDuplicatesSpec rule{.location = setting.name_location()};
  if (const Setting* columns = section.Find("columns")) {
    rule.columns.emplace();
    for (const Setting& column : columns->Items()) rule.columns->push_back(ReadColumnName(column));
  }
  if (const Setting* within = section.Find("within_watermark")) rule.within_watermark = within->Boolean();
  return rule;
}

RowRules ReadRules(const Section& section) {
  RowRules rules;
  if (const Setting* watermark = section.Find("watermark")) rules.watermark = ReadWatermark(*watermark);
  if (const Setting* drop = section.Find("drop_duplicates")) rules.drop_duplicates = ReadDropDuplicates(*drop);
  return rules;
}

MessageSpec ReadMessage(const Setting& setting) {
  const Section section(setting, {"format", "schema", "options"});
  const Setting& format = section.Get("format");
  MessageSpec message{
      .format = format.Text(), .location = setting.name_location(), .format_location = format.location()};
  if (const Setting* schema = section.Find("schema")) message.schema = schema->Columns();
  if (const Setting* options = section.Find("options")) message.options = options->ToOptions();
  return message;
}

ViewSpec ReadView(const Setting& entry) {
  const Section section(entry, {"sql", "watermark", "drop_duplicates", "transform_with_state"});
  const Setting* transform = section.Find("transform_with_state");
  return {entry.name(), section.Get("sql").Sql(), ReadRules(section),
          transform != nullptr ? ReadTransform(entry.name(), *transform) : nullptr};
}

TriggerSpec ReadTrigger(const Setting& setting) {
  if (setting.Is(YamlNode::Kind::kMap)) {
    const Section section(setting, {"processing_time", "continuous"});
    const std::optional<int64_t> epoch = OptionalDuration(section, "continuous");
    if (!epoch) return {.interval = section.Get("processing_time").Duration()};
    if (section.Find("processing_time") == nullptr) return {TriggerSpec::Kind::kContinuous, *epoch};
  }
  const std::string kind = AsciiLower(setting.Text());
  if (kind == "available_now") return {TriggerSpec::Kind::kAvailableNow};
  if (kind == "once") return {TriggerSpec::Kind::kOnce};
  setting.Reject("`available_now`, `once`, `{processing_time: DURATION}` or `{continuous: DURATION}`");
}

// Takes names that SQL must be able to tell apart.
class DistinctNames {
 public:
  void Claim(const Setting& entry) {
    if (names_.insert(AsciiLower(entry.name())).second) return;
    FailAt(entry.name_location(), "DUPLICATE_KEY", fmt::format("the name `{}` is already taken", entry.name()),
           "choose another; these names ignore letter case");
  }

 private:
  std::set<std::string> names_;
};

class QueryFileReader {
 public:
  QueryFileReader(const Setting& root, QueryFile& file)
      : top_(root, Joined({"name", "config", "params", "functions", "models", "sources", "tables", "views", "outputs",
                           "checkpoint", "cluster"},
                          AllOutputKeys())),
        file_(file) {}

  void Read() {
    if (const Setting* name = top_.Find("name")) file_.name = name->Text();
    if (const Setting* config = top_.Find("config")) ApplyConfig(config->ToOptions(), file_);
    if (const Setting* checkpoint = top_.Find("checkpoint")) file_.stream.checkpoint = ReadPath(*checkpoint);
    if (const Setting* cluster = top_.Find("cluster"))
      file_.cluster = std::make_shared<const ClusterSpec>(ReadClusterSpec(*cluster, !file_.stream.checkpoint.empty()));
    for (const Setting& entry : EntriesOf(top_, "params")) {
      file_.parameters.emplace_back(entry.name(), ReadParameter(entry, file_.session));
    }
    DistinctNames functions;
    for (const Setting& entry : EntriesOf(top_, "functions")) {
      functions.Claim(entry);
      ReadFunction(entry, file_);
    }
    ReadModels();
    ReadInputs();
    for (const Setting& entry : EntriesOf(top_, "views")) file_.views.push_back(ReadView(entry));
    ReadOutputs();
  }

 private:
  std::string ReadPath(const Setting& setting) const {
    return ResolvePath(file_.session.folder, setting.Text(), setting.location());
  }

  void ReadModels() {
    DistinctNames names;
    for (const Setting& entry : EntriesOf(top_, "models")) {
      names.Claim(entry);
      const Section section(entry, {"path"});
      file_.models.push_back({entry.name(), ReadPath(section.Get("path")), section.Get("path").location()});
    }
  }

  void ReadInputs() {
    DistinctNames names;
    for (const Setting& entry : EntriesOf(top_, "sources")) {
      names.Claim(entry);
      file_.sources.push_back(ReadInput(FolderName(entry), entry, "watermark"));
    }
    for (const Setting& entry : EntriesOf(top_, "tables")) {
      names.Claim(entry);
      file_.tables.push_back(ReadInput(entry.name(), entry, "refresh"));
    }
  }

  InputSpec ReadInput(const std::string& name, const Setting& entry, const std::string& own_key) const {
    const Section section(entry, {"format", "path", "schema", "options", "key", "value", "drop_duplicates", own_key});
    const Setting& format = section.Get("format");
    InputSpec input{.name = name, .rules = ReadRules(section), .refresh = OptionalDuration(section, "refresh")};
    SourceSpec& source = input.source;
    source = {.format = format.Text(), .location = entry.name_location(), .format_location = format.location()};
    if (const Setting* path = section.Find("path")) {
      source.path = ReadPath(*path);
      source.path_location = path->location();
    }
    if (const Setting* schema = section.Find("schema")) source.schema = schema->Columns();
    if (const Setting* options = section.Find("options")) source.options = options->ToOptions();
    if (const Setting* key = section.Find("key")) source.key = ReadMessage(*key);
    if (const Setting* value = section.Find("value")) source.value = ReadMessage(*value);
    // Where the source decodes the event time itself, it is known for each partition.
    std::optional<WatermarkSpec>& watermark = input.rules.watermark;
    if (watermark && !watermark->per_partition) watermark->per_partition = source.value.has_value();
    if (const Options::Entry* bad = source.options.Find(kBadRecordsPath)) {
      input.bad_records_path = ResolvePath(file_.session.folder, bad->value, bad->value_location);
    }
    return input;
  }

  SinkSpec ReadSink(const Setting& setting) const {
    const Keys own_keys = {"path", "partition_by", "value", "key", "newest_by", "delete_when", "command"};
    const Section section(setting, Joined({"format", "options"}, own_keys));
    const Setting& format = section.Get("format");
    SinkSpec sink{.format = format.Text(), .location = setting.name_location(), .format_location = format.location()};
    if (const Setting* path = section.Find("path")) sink.path = ReadPath(*path);
    if (const Setting* columns = section.Find("partition_by")) {
      for (const Setting& column : columns->Items()) sink.partition_by.push_back(column.Text());
      sink.partition_by_location = columns->location();
    }
    if (const Setting* options = section.Find("options")) sink.options = options->ToOptions();
    if (const Setting* value = section.Find("value")) sink.value = ReadMessage(*value);
    for (const Setting& column : ItemsOf(section, "key")) sink.key.push_back(ReadColumnName(column));
    if (const Setting* column = section.Find("newest_by")) sink.newest_by = ReadColumnName(*column);
    if (const Setting* condition = section.Find("delete_when")) sink.delete_when = condition->Sql();
    for (const Setting& word : ItemsOf(section, "command")) sink.command.push_back(word.Text());
    for (const std::string& key : own_keys) {
      if (const Setting* given = section.Find(key)) sink.given.push_back({key, given->name_location()});
    }
    return sink;
  }

  OutputSpec ReadOutput(std::string name, const Section& section) const {
    OutputSpec output{.name = std::move(name), .sql = section.Get("sql").Sql(), .sink = {.format = "console"}};
    if (const Setting* mode = section.Find("output_mode")) {
      output.mode = static_cast<OutputMode>(mode->Choice({"append", "update", "complete"}));
    }
    if (const Setting* step = section.Find("for_each_batch")) output.for_each_batch = step->Sql();
    if (const Setting* sink = section.Find("sink")) output.sink = ReadSink(*sink);
    if (const Setting* late_rows = section.Find("late_rows")) output.late_rows = ReadSink(*late_rows);
    for (const Section* level : {&top_, &section}) {
      if (const Setting* trigger = level->Find("trigger")) output.trigger = ReadTrigger(*trigger);
      if (const std::optional<int64_t> ttl = OptionalDuration(*level, "state_ttl")) output.state_ttl = ttl;
    }
    return output;
  }

  void ReadOutputs() {
    const Setting* outputs = top_.Find("outputs");
    if (outputs == nullptr) {
      // A file of tables alone serves `weir sql`.
      if (top_.Find("sql") != nullptr) file_.outputs.push_back(ReadOutput("", top_));
      return;
    }
    for (const std::string& key : OwnOutputKeys()) {
      if (const Setting* misplaced = top_.Find(key)) {
        FailAt(misplaced->name_location(), "UNKNOWN_KEY", fmt::format("`{}` cannot stand beside `outputs`", key),
               "move it under one of the outputs");
      }
    }
    constexpr size_t kMaxOutputs = 256;
    const std::vector<Setting> entries = outputs->Entries();
    if (entries.empty() || entries.size() > kMaxOutputs) outputs->Reject(fmt::format("1 to {} queries", kMaxOutputs));
    for (const Setting& entry : entries) {
      file_.outputs.push_back(ReadOutput(FolderName(entry), Section(entry, AllOutputKeys())));
    }
  }

  Section top_;
  QueryFile& file_;
};

}  // namespace

QueryFile ParseQueryFile(const QueryText& query, Variables& variables) {
  return ParseQueryFile(query, *ParseYaml(query.file, query.text), variables);
}

QueryFile ParseQueryFile(const QueryText& query, const YamlNode& root, Variables& variables) {
  if (root.kind != YamlNode::Kind::kMap) {
    FailAt(root.location, "INVALID_QUERY_FILE", "a query file must be a map of keys, such as `sources` and `sql`");
  }
  QueryFile file{.name = query.name, .session = {.folder = query.folder}};
  QueryFileReader(Setting(query.file, root.location, root, variables), file).Read();
  return file;
}

QueryText ReadQueryText(const std::string& path) {
  const std::filesystem::path absolute = std::filesystem::absolute(path);
  // Links are resolved, so that `..` in a path leads where it does for other programs.
  return {path, absolute.stem(), std::filesystem::weakly_canonical(absolute.parent_path()), ReadYamlText(path)};
}

void RequireOutputs(const QueryFile& file, const std::string& place) {
  if (!file.outputs.empty()) return;
  throw Error({.code = "MISSING_KEY", .place = place, .cause = "the file needs the key `sql`, or `outputs`"});
}

}  // namespace weir
