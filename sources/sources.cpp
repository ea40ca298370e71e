#include "sources/sources.h"

#include <array>

#include "engine/core/text.h"
#include "sources/delta/delta_source.h"
#include "sources/file/file_source.h"
#include "sources/file/file_table.h"
#include "sources/kafka/kafka_source.h"
#include "sources/postgres/postgres_table.h"
#include "sources/rate/rate_sources.h"
#include "sources/socket/socket_source.h"
#include "sources/statestore/statestore_table.h"

namespace weir {
namespace {

// A source whose columns are fixed.
template <auto Make>
std::unique_ptr<Source> WithFixedSchema(const SourceSpec& spec, const SourceServices& services) {
  std::unique_ptr<Source> source = Make(spec.options, services);
  if (spec.schema && *spec.schema != source->schema()) {
    Fail("INVALID_SOURCE", fmt::format("the {} source always gives {}", spec.format, source->schema().ToSql()),
         "remove `schema`");
  }
  return source;
}

// What is not a file format. It may be a stream, a static table, or both.
struct Connector {
  std::string_view name;
  decltype(&MakeSource) make_source = nullptr;
  decltype(&MakeTable) make_table = nullptr;
  bool takes_path = false;
};

constexpr std::array kConnectors{
    Connector{"delta", MakeDeltaSource, MakeDeltaTable, /*takes_path=*/true},
    Connector{"jdbc", nullptr, MakePostgresTable},
    Connector{"kafka", MakeKafkaSource, MakeKafkaTable},
    Connector{"postgres", nullptr, MakePostgresTable},
    Connector{"rate", WithFixedSchema<MakeRateSource>},
    Connector{"rate-micro-batch", WithFixedSchema<MakeRateMicroBatchSource>},
    Connector{"socket", WithFixedSchema<MakeSocketSource>},
    Connector{"statestore", nullptr, MakeStateStoreTable, /*takes_path=*/true},
};

const Connector& FindConnector(const SourceSpec& spec) {
  std::vector<std::string> known;
  for (const FileFormat& format : FileFormats()) known.emplace_back(format.name);
  for (const Connector& connector : kConnectors) {
    known.emplace_back(connector.name);
    if (!EqualsIgnoringCase(connector.name, spec.format)) continue;
    if (spec.path.empty() || connector.takes_path) return connector;
    FailAt(spec.path_location, "INVALID_SOURCE", fmt::format("the {} source reads no files", connector.name),
           "remove `path`");
  }
  FailAt(spec.format_location, "DATA_SOURCE_NOT_FOUND",
         fmt::format("there is no source format {}", Quoted(spec.format)), SuggestName(spec.format, known));
}

void RequireMessagesOnKafka(const SourceSpec& spec) {
  if ((!spec.key && !spec.value) || EqualsIgnoringCase(spec.format, "kafka")) return;
  FailAt((spec.value ? spec.value : spec.key)->location, "INVALID_SOURCE",
         fmt::format("`key` and `value` decode Kafka's records, and this source is {}", spec.format), "remove it");
}

template <class Make>
auto AtLocationOf(const SourceSpec& spec, Make make) {
  try {
    RequireMessagesOnKafka(spec);
    return make();
  } catch (Error& error) {
    if (error.details().place.empty()) error.Locate(spec.location);
    throw;
  }
}

}  // namespace

std::unique_ptr<Source> MakeSource(const SourceSpec& spec, const SourceServices& services) {
  return AtLocationOf(spec, [&] {
    if (const FileFormat* format = FindFileFormat(spec.format)) return MakeFileSource(*format, spec, services);
    const Connector& connector = FindConnector(spec);
    if (connector.make_source != nullptr) return connector.make_source(spec, services);
    FailAt(spec.format_location, "INVALID_SOURCE", fmt::format("{} cannot be read as a stream", connector.name),
           "move it from `sources` to `tables`, where `refresh` reads it again");
  });
}

Relation MakeTable(std::string name, const SourceSpec& spec, const SourceServices& services) {
  return AtLocationOf(spec, [&] {
    if (const FileFormat* format = FindFileFormat(spec.format)) {
      return MakeFileTable(std::move(name), *format, spec, services);
    }
    const Connector& connector = FindConnector(spec);
    if (connector.make_table != nullptr) return connector.make_table(std::move(name), spec, services);
    FailAt(spec.format_location, "INVALID_SOURCE",
           fmt::format("{} is a stream, so it cannot be a static table", connector.name),
           "move it from `tables` to `sources`");
  });
}

}  // namespace weir
