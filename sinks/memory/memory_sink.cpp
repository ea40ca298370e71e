#include "sinks/memory/memory_sink.h"

#include "sinks/input_order.h"
#include "sinks/memory/memory_tables.h"

namespace weir {
namespace {

class MemorySink final : public Sink {
 public:
  MemorySink(SinkInput input, MemoryTables* shared_tables)
      : input_(std::move(input)), tables_(shared_tables != nullptr ? *shared_tables : own_tables_) {}

  void Open(const SinkContext& context) override { tables_.Open(input_.query_name, input_.schema, context.query_id); }
  std::unique_ptr<SinkBatch> Begin(BatchId id) override { return std::make_unique<Batch>(*this, id); }

 private:
  class Batch final : public SinkBatch {
   public:
    Batch(MemorySink& sink, BatchId id)
        : tables_(sink.tables_),
          name_(sink.input_.query_name),
          replace_(sink.input_.mode == OutputMode::kComplete),
          id_(id) {}

    void Append(const Chunk& rows, const Lane& lane) override {
      if (rows.rows == 0) return;
      Chunk detached = Detach(rows);
      tables_.RequireRoom(name_, bytes_ += MemoryTables::BytesOf(detached), replace_);
      chunks_.Add(lane, rows.rows, std::move(detached));
    }
    void Commit() override { tables_.Store(name_, id_, chunks_.Take(), replace_); }

   private:
    MemoryTables& tables_;
    const std::string& name_;
    bool replace_;
    BatchId id_;
    std::atomic<uint64_t> bytes_ = 0;
    InputOrder<Chunk> chunks_;
  };

  SinkInput input_;
  MemoryTables own_tables_;  // For a process that shares none.
  MemoryTables& tables_;
};

}  // namespace

std::unique_ptr<Sink> MakeMemorySink(const SinkSpec& spec, const SinkInput& input, const SinkServices& services) {
  spec.options.RejectUnknown({});
  if (input.query_name.empty()) {
    Fail("INVALID_SINK", "the memory sink names its table after the query, which has no name", "add `name:`");
  }
  return std::make_unique<MemorySink>(input, services.memory_tables);
}

}  // namespace weir
