#pragma once

#include <condition_variable>

#include "cluster/messages.h"
#include "engine/clients/kafka/cursor.h"

// A parcel is some bytes, compressed, and cut into as many records of one partition as their size takes.
namespace weir::cluster {

// Follows some parcels to the brokers. Thread-safe.
class Receipt {
 public:
  void ThrowIfFailed();
  // Whether all have arrived, which it waits a little for. Throws if one never will.
  bool Await(std::chrono::milliseconds patience);
  Shipment shipment();  // Less its senders.

 private:
  friend class Courier;

  std::mutex mutex_;
  std::condition_variable settled_;
  size_t pending_ = 0;
  std::optional<Error> failure_;
  Shipment shipment_;
};

// Sends parcels, in order and once each, through any outage. Thread-safe.
class Courier {
 public:
  explicit Courier(const kafka::Settings& settings);
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;
  ~Courier();

  kafka::Client& client() { return client_; }
  // It waits only while much is under way. One sender has one parcel at a time for each partition.
  void Send(const kafka::TopicPartition& to, uint64_t sender, std::string_view bytes,
            const std::shared_ptr<Receipt>& receipt, const ConnectorContext& run);

 private:
  void OnDelivery(rd_kafka_event_t* event);

  kafka::Client client_;
};

// Puts the records of one partition together again.
class ParcelJoiner {
 public:
  static uint64_t SenderOf(const kafka::Record& record);  // 0 if it is no part of a parcel.

  // The parcel's bytes, if this record ends one that is whole.
  std::optional<Buffer> Add(const kafka::Record& record);

 private:
  std::map<uint64_t, Buffer> begun_;  // By sender.
};

}  // namespace weir::cluster
