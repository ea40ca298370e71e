#include "cluster/janitor.h"

#include "engine/clients/kafka/admin.h"

namespace weir::cluster {

Janitor::Janitor(const Job& job, Post& post, const Journal& journal)
    : job_(job), post_(post), journal_(journal), duty_(std::bind_front(&Janitor::Run, this)) {}

void Janitor::Release(const Shipments& shipments) {
  const std::lock_guard lock(mutex_);
  has_batches_ = true;
  for (const auto& [edge, shipment] : shipments) {
    for (const auto& [partition, span] : shipment.spans) released_[post_.EdgePartition(edge, partition)] = span.end;
  }
}

// Messages are kept for one more period, so that a slow listener misses none.
void Janitor::Run(const StopRequest& stop) {
  constexpr int64_t kPeriod = 10 * kMicrosPerSecond;
  for (Shipment told; !stop.Sleep(kPeriod); told = post_.told().shipment()) {
    {
      const std::lock_guard lock(mutex_);
      for (const auto& [partition, span] : told.spans) released_[{post_.to_leader().topic, partition}] = span.end;
    }
    Sweep();
  }
}

void Janitor::Sweep() {
  std::unique_lock lock(mutex_);
  kafka::Positions released = std::exchange(released_, {});
  const bool has_batches = std::exchange(has_batches_, false);
  lock.unlock();
  try {
    if (has_batches) journal_.Trim();
    if (released.empty() || kafka::TryDeleteRecords(post_.asker(), released)) return;
    lock.lock();
  } catch (const Error& error) {
    lock.lock();
    const bool is_replaced = error.code() == "CONCURRENT_STREAM_LOG_UPDATE";  // The batch loop says so.
    if (!is_replaced && std::exchange(last_warning_, error.what()) != error.what())
      job_.run.warn(fmt::format("cannot trim the cluster's topics or journal: {}", error.what()));
  }
  released_.merge(released);
}

}  // namespace weir::cluster
