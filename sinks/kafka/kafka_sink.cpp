#include "sinks/kafka/kafka_sink.h"

#include <array>
#include <future>

#include "engine/clients/kafka/requests.h"
#include "engine/io/path.h"
#include "sinks/kafka/transaction_log.h"

namespace weir {
namespace kafka {
namespace {

constexpr OptionSpec kDelivery{"delivery", "exactly_once", "Or at_least_once, which uses no transactions."};
constexpr auto kKnown = std::to_array<OptionSpec>({kBootstrapServers, kTopic, kDelivery, {"includeHeaders"}});

bool AllowsIdempotence(const Settings& settings) {
  const auto is = [&](const char* name, auto test) { return !settings.contains(name) || test(settings.at(name)); };
  return is("acks", [](const std::string& acks) { return acks == "all" || acks == "-1"; }) &&
         is("retries", [](const std::string& retries) { return retries != "0"; }) &&
         is("max.in.flight", [](const std::string& most) { return most.size() == 1 && most <= "5"; }) &&
         is("enable.idempotence", [](const std::string& enabled) { return enabled != "false"; });
}

Settings ProducerSettings(Settings given, bool continuous) {
  constexpr int64_t kQueueBytes = 32 << 20;
  const int64_t largest =
      given.contains("message.max.bytes") ? std::strtoll(given.at("message.max.bytes").c_str(), nullptr, 0) : 0;
  const bool idempotent = AllowsIdempotence(given);
  given.erase("group.id");
  given.erase("transactional.id");
  return WithDefaults(std::move(given),
                      {{"partitioner", "murmur2_random"},  // Java's.
                       {"enable.idempotence", idempotent ? "true" : "false"},
                       {"linger.ms", continuous ? "0" : "5"},
                       {"batch.size", "262144"},
                       {"queue.buffering.max.kbytes", std::to_string(std::max(kQueueBytes, 2 * largest) >> 10)}});
}

class WrittenBatch final : public SinkBatch {
 public:
  void Append(const Chunk& /*rows*/, const Lane& /*lane*/) override {}
  void Commit() override {}
};

class KafkaSink final : public Sink {
 public:
  KafkaSink(const SinkSpec& spec, const SinkInput& input, const SinkServices& services)
      : settings_(ReadSettings(spec.options, kKnown, services.session)),
        exactly_once_(spec.options.Choice(kDelivery, {"exactly_once", "at_least_once"}) == 0),
        layout_(spec, input.schema, services),
        files_(services.files) {
    if (exactly_once_ && !AllowsIdempotence(settings_)) {
      Fail("INVALID_SINK",
           "exactly once needs idempotence, `kafka.acks` of all, retries, and at most 5 requests in flight",
           "remove those `kafka.*` options, or set `delivery: at_least_once`");
    }
  }

  bool overlaps_batches() const override { return true; }

  void Open(const SinkContext& context) override {
    const bool is_stream = !context.query_id.empty();
    const std::string name = TransactionName(context);
    // Two in turn, so that a batch need not wait while the brokers finish the one before.
    for (size_t turn = 0; turn < (is_stream ? 2 : 1); ++turn) {
      Settings settings = ProducerSettings(settings_, context.run.continuous);
      if (exactly_once_) {
        settings["transactional.id"] = fmt::format("{}-{}", name, turn);
        settings.try_emplace("transaction.timeout.ms", "900000");  // The most that brokers allow by default.
      } else {
        settings.try_emplace("message.timeout.ms", "0");
      }
      producers_.push_back(std::make_shared<Producer>(std::move(settings), context.run));
    }
    OnEveryProducer([&](Producer& producer) { producer.Connect(layout_.topic()); });
    if (!exactly_once_) return;

    if (is_stream) log_.emplace(name, settings_, Destinations(context.run), files_, context).RefuseIfOvertaken();
    OnEveryProducer([](Producer& producer) { producer.TakeOver(); });
    if (log_ && log_->HasFirstBatch()) written_ = context.next_batch;
  }

  std::unique_ptr<SinkBatch> Begin(BatchId id) override {
    if (id == written_) return std::make_unique<WrittenBatch>();
    return std::make_unique<Transaction>(*this, *producers_[id % producers_.size()], id);
  }

 private:
  class Transaction final : public SinkBatch {
   public:
    Transaction(KafkaSink& sink, Producer& producer, BatchId id) : sink_(sink), producer_(producer), id_(id) {
      producer_.Begin();
    }
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction() override {
      if (!committed_) producer_.Abort();
    }

    void Append(const Chunk& rows, const Lane& /*lane*/) override { producer_.Send(sink_.layout_.Arrange(rows)); }
    // The other producer's records must not overtake these.
    void Seal() override { producer_.Flush(); }

    void Commit() override {
      Require(!std::exchange(sink_.commit_unfinished_, true), "no batch commits after one that failed to");
      const Landmarks witness = producer_.Flush();
      if (sink_.log_ && !witness.empty()) sink_.log_->Prepare(producer_, id_, witness);
      if (sink_.exactly_once_) producer_.Commit();
      committed_ = true;
      sink_.commit_unfinished_ = false;
    }

   private:
    KafkaSink& sink_;
    Producer& producer_;
    BatchId id_;
    bool committed_ = false;
  };

  std::string TransactionName(const SinkContext& context) const {
    const std::string prefix = settings_.contains("transactional.id") ? settings_.at("transactional.id") : "weir";
    return fmt::format("{}-{}{}{}", prefix, context.query_id.empty() ? UniqueName() : context.query_id,
                       context.role.empty() ? "" : "-", context.role);
  }

  Positions Destinations(const ConnectorContext& run) {
    if (layout_.topic().empty()) return ListAllPartitions(producers_.front()->client(), run);
    return {{{layout_.topic(), 0}, 0}};
  }

  template <class Work>
  void OnEveryProducer(Work work) {
    std::vector<std::future<void>> results;
    for (const auto& producer : producers_)
      results.push_back(std::async(std::launch::async, work, std::ref(*producer)));
    for (std::future<void>& result : results) result.get();
  }

  Settings settings_;
  bool exactly_once_;
  RecordLayout layout_;
  FileSystem& files_;
  std::vector<std::shared_ptr<Producer>> producers_;
  std::optional<TransactionLog> log_;
  std::optional<BatchId> written_;  // By an earlier run.
  bool commit_unfinished_ = false;
};

}  // namespace
}  // namespace kafka

std::unique_ptr<Sink> MakeKafkaSink(const SinkSpec& spec, const SinkInput& input, const SinkServices& services) {
  return std::make_unique<kafka::KafkaSink>(spec, input, services);
}

}  // namespace weir
