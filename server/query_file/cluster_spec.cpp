#include "server/query_file/cluster_spec.h"

#include "engine/clients/kafka/positions.h"
#include "state/record_table.h"

namespace weir {

ClusterSpec ReadClusterSpec(const Setting& setting, bool has_checkpoint) {
  constexpr size_t kMaxGroupBytes = 128;  // It is part of the topics' names.
  const Section section(setting, {"group", "tasks", "session_timeout"});
  const Setting& group = section.Get("group");
  ClusterSpec spec{.group = group.Text(), .location = setting.name_location()};
  if (!kafka::IsTopicName(spec.group) || spec.group.size() > kMaxGroupBytes) {
    group.Reject(fmt::format("up to {} letters, digits, `_`, `-` and `.`", kMaxGroupBytes));
  }
  if (const Setting* tasks = section.Find("tasks")) spec.tasks = tasks->Integer(1, kKeyGroups);
  if (const Setting* timeout = section.Find("session_timeout")) {
    spec.session_timeout = timeout->Duration();
    if (spec.session_timeout < kMicrosPerSecond || spec.session_timeout > kMicrosPerHour)
      timeout->Reject("from 1 second to 1 hour");
  }
  if (!has_checkpoint) {
    FailAt(spec.location, "MISSING_KEY", "the workers of a cluster need a `checkpoint` that they share",
           "give one in S3, in HDFS or on a shared file system");
  }
  return spec;
}

}  // namespace weir
