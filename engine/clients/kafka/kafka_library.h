#pragma once

#include <librdkafka/rdkafka.h>

#include "engine/io/lazy_library.h"

// The functions of librdkafka that weir calls.
namespace weir {

inline constexpr const char* kRdKafka = "librdkafka.so.1";

WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_abort_transaction);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_AdminOptions_destroy);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_AdminOptions_new);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_AdminOptions_set_operation_timeout);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_AdminOptions_set_request_timeout);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_assignment);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_begin_transaction);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_commit_queue);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_commit_transaction);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_committed);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_conf_destroy);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_conf_dump);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_conf_dump_free);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_conf_interceptor_add_on_new);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_conf_new);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_conf_set);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_conf_set_background_event_cb);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_conf_set_connect_cb);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_conf_set_events);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_conf_set_log_cb);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_conf_set_opaque);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_consume_callback_queue);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_consume_start);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_consume_stop);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_consumer_close);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_consumer_group_metadata_destroy);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_consumer_group_metadata_new);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_consumer_poll);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_CreateTopics);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_CreateTopics_result_topics);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_DeleteRecords);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_DeleteRecords_destroy);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_DeleteRecords_new);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_DeleteRecords_result_offsets);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_destroy_flags);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_err2str);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_error_code);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_error_destroy);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_error_is_retriable);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_error_string);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_event_CreateTopics_result);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_event_DeleteRecords_result);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_event_destroy);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_event_error);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_event_error_string);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_event_message_next);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_event_type);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_fatal_error);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_flush);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_get_watermark_offsets);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_header_add);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_header_get_all);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_headers_destroy);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_headers_new);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_init_transactions);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_interceptor_add_on_broker_state_change);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_last_error);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_message_destroy);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_message_errstr);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_message_headers);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_message_timestamp);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_metadata);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_metadata_destroy);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_new);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_NewTopic_destroy);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_NewTopic_new);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_NewTopic_set_config);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_offsets_for_times);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_position);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_produce);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_producev);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_purge);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_queue_cb_event_enable);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_queue_destroy);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_queue_forward);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_queue_get_background);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_queue_get_consumer);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_queue_get_main);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_queue_get_partition);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_queue_new);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_queue_poll);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_sasl_set_credentials);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_send_offsets_to_transaction);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_subscribe);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_topic_destroy);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_topic_name);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_topic_new);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_topic_partition_list_add);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_topic_partition_list_destroy);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_topic_partition_list_new);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_topic_result_error);
WEIR_LAZY_FUNCTION(kRdKafka, rd_kafka_topic_result_error_string);

}  // namespace weir
