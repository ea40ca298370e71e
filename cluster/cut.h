#pragma once

#include <set>

#include "engine/operators/execution.h"

// How a plan is divided among the tasks of a cluster.
namespace weir::cluster {

struct SinkPlan {
  enum class Way : uint8_t {
    kByLeader,  // The rows are sent to it.
    kInParts,   // The tasks stage them, and the leader commits.
    kByTasks,   // Each has a sink of its own.
  };

  Way way = Way::kByLeader;
  std::vector<size_t> key;  // Columns whose equal values must reach one task.
};

// A repartition topic.
struct Edge {
  Type type;
  bool gathers = false;  // Whether it has one reader: task 0, or the leader.
};

// A part of the plan that needs no rows of other tasks, but for those that other fragments send it.
struct Fragment {
  PlanPtr root;
  size_t stage = 0;  // After those of the fragments that it reads.
  bool on_one_task = false;
  std::vector<ExprPtr> keys;        // By which its rows are sent on.
  const Plan* aggregate = nullptr;  // If set, it sends the groups that this makes of its rows.
  std::vector<size_t> tables;       // Its state, by the numbers that the tables have in one process.
};

class Cut {
 public:
  // Throws for a plan that cannot be spread. `side_outputs` are the types of the rows that are set aside.
  Cut(const PlanPtr& plan, OutputMode mode, const SinkPlan& sink, std::span<const Type> side_outputs = {});

  // The last gives the query's rows. Each has the edge of its own number, if they are sent on.
  const std::vector<Fragment>& fragments() const { return fragments_; }
  const std::vector<Edge>& edges() const { return edges_; }
  size_t SideEdge(size_t side_output) const { return first_side_edge_ + side_output; }
  size_t stages() const { return fragments_.back().stage + 1; }
  size_t TasksIn(size_t stage, size_t tasks) const;  // It is run by the first so many.

  std::optional<size_t> FragmentAt(const Plan& root) const;
  // Whether only task 0 runs this operation, or keeps this table.
  bool IsOnOneTask(const Plan& operation) const { return on_one_task_.contains(&operation); }
  bool IsOnOneTask(size_t table) const { return table_is_on_one_task_[table]; }

  // All on which workers must agree to run one batch together.
  std::string Shape() const;
  OperatorReport Describe(size_t fragment) const;  // With a line for each operation.

 private:
  struct Place {
    size_t stage = 0;
    bool on_one_task = true;
    std::vector<size_t> tables;

    void Include(const Place& input);
  };

  Place Walk(const Plan& plan);
  // Ends a fragment at `root`.
  Place Send(const PlanPtr& root, Place place, std::vector<ExprPtr> keys, const Plan* aggregate);

  OutputMode mode_;
  std::vector<Fragment> fragments_;
  std::vector<Edge> edges_;
  size_t first_side_edge_ = 0;
  std::set<const Plan*> on_one_task_;
  std::vector<bool> table_is_on_one_task_;
};

}  // namespace weir::cluster
