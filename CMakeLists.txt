cmake_minimum_required(VERSION 3.25)
project(weir VERSION 0.1.0 LANGUAGES CXX)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# One library a folder, each naming what it may use, so that a dependency can only point down this list.
weir_library(core engine/core USES fmt::fmt Threads::Threads PkgConfig::xxhash)
weir_library(values engine/values USES weir_core absl::time FastFloat::fast_float ICU::i18n ICU::uc simdjson::simdjson)
weir_library(io engine/io
  USES weir_core PkgConfig::isal PkgConfig::liblz4 zstd::libzstd_shared Snappy::snappy
       PkgConfig::brotli BZip2::BZip2 LibLZMA::LibLZMA
       CURL::libcurl OpenSSL::Crypto PkgConfig::pugixml nlohmann_json::nlohmann_json absl::strings absl::time)
weir_library(functions engine/functions
  USES weir_values absl::flat_hash_map absl::flat_hash_set absl::strings ICU::uc OpenSSL::Crypto PkgConfig::pcre2
       simdjson::simdjson PkgConfig::isal PkgConfig::pugixml)
weir_library(plan engine/plan USES weir_functions)
weir_library(formats engine/formats
  USES weir_plan weir_io hwy::hwy ${THRIFT_LIBRARY} protobuf::libprotobuf)
weir_library(sql engine/sql USES weir_plan)
weir_library(checkpoint checkpoint USES weir_io nlohmann_json::nlohmann_json)
weir_library(state state USES weir_checkpoint absl::flat_hash_set RocksDB::rocksdb)
weir_library(operators engine/operators USES weir_plan weir_state)
weir_library(stream engine/stream USES weir_operators)
weir_library(ml engine/ml USES weir_stream weir_formats)
target_link_libraries(weir_ml PRIVATE Eigen3::Eigen ${LBFGS_LIBRARY})
weir_library(clients engine/clients USES weir_formats weir_checkpoint OpenSSL::SSL PkgConfig::rdkafka PostgreSQL::PostgreSQL)
file(GLOB python_adapter python/weir/*.py)
set_source_files_properties(engine/clients/child/python_adapter.cpp PROPERTIES OBJECT_DEPENDS "${python_adapter}")
weir_library(sources sources USES weir_stream weir_clients)
weir_library(sinks sinks USES weir_stream weir_clients)
weir_library(cluster cluster USES weir_sources weir_sinks)
weir_library(server server
  USES weir_cluster weir_sql weir_ml Boost::headers Boost::url CLI11::CLI11 OpenSSL::SSL PkgConfig::editline
       prometheus-cpp::core yaml-cpp)
include(cmake/embed.cmake)

add_executable(weir server/main.cpp)
target_compile_definitions(weir PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
# mimalloc comes first so that it replaces malloc for every library. A sanitizer brings its own.
target_link_libraries(weir PRIVATE $<$<NOT:$<BOOL:${WEIR_SANITIZE}>>:mimalloc> weir_server)

include(cmake/package.cmake)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
if(WEIR_SANITIZE)
  include(cmake/sanitize.cmake)
endif()
