#pragma once

#include "server/assembly/user_code.h"

namespace weir {

// The sources, tables, views and functions of a query file, for SQL to be planned against. Each of a file's outputs has
// one of its own, since sources keep track of their query's place.
class QueryCatalog {
 public:
  // Gives the handler for an input that has a badRecordsPath.
  using BadRecordRouter = std::function<BadRecordHandler(const InputSpec& input, bool is_stream)>;

  using WrapFiles = std::function<std::shared_ptr<FileSystem>(std::shared_ptr<FileSystem>)>;

  QueryCatalog(const QueryFile& file, const QueryServices& services, const WrapFiles& wrap_files = {});

  // Those of the file that was given to the constructor, or of a variant of it.
  void AddRelations(const QueryFile& file, const BadRecordRouter& route);
  void AddTable(std::string name, PlanPtr plan) { catalog_->tables.emplace_back(std::move(name), std::move(plan)); }

  // What was planned here needs these.
  const std::shared_ptr<FileSystem>& files() const { return files_; }
  std::shared_ptr<const Session> session() const { return {catalog_, &catalog_->session}; }
  const std::shared_ptr<UserCode>& programs() const { return programs_; }
  const std::shared_ptr<ModelVersions>& models() const { return models_; }

  const Catalog& names() const { return *catalog_; }
  PlanPtr Bind(const Location& sql) const { return PlanSql(sql, *catalog_); }
  // Optimized. `why_no_stream` is the remedy if it reads one.
  PlanPtr PlanBatchQuery(const Location& sql, std::string_view why_no_stream) const;
  // Hands over the sources that `plan` reads.
  StreamInputs TakeInputs(const Plan& plan);

 private:
  SourceServices ServicesFor(const InputSpec& input, bool is_stream, const BadRecordRouter& route) const;
  void AddModels(std::span<const ModelSpec> specs);
  void Add(const std::string& name, const PlanPtr& plan, const RowRules& rules);
  // The functions that SQL sees, to which the file's own may be added.
  FunctionRegistry& OwnFunctions();

  std::shared_ptr<FileSystem> files_;
  Clock& clock_;
  std::shared_ptr<Catalog> catalog_;
  std::unique_ptr<FunctionRegistry> own_functions_;
  std::shared_ptr<UserCode> programs_ = std::make_shared<UserCode>();
  std::shared_ptr<ModelVersions> models_;
  StreamInputs inputs_;
};

}  // namespace weir
