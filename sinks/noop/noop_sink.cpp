#include "sinks/noop/noop_sink.h"

namespace weir {
namespace {

class NoopSink final : public Sink {
 public:
  void Open(const SinkContext& /*context*/) override {}
  std::unique_ptr<SinkBatch> Begin(BatchId /*id*/) override { return std::make_unique<DiscardedBatch>(); }
};

}  // namespace

std::unique_ptr<Sink> MakeNoopSink(const SinkSpec& spec, const SinkInput& /*input*/, const SinkServices& /*services*/) {
  spec.options.RejectUnknown({});
  return std::make_unique<NoopSink>();
}

}  // namespace weir
