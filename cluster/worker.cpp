#include "cluster/worker.h"

#include <absl/cleanup/cleanup.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "cluster/carry.h"
#include "cluster/crew.h"
#include "engine/clients/kafka/group_member.h"
#include "engine/core/row_codec.h"
#include "engine/stream/pipeline.h"
#include "engine/stream/state_searches.h"

namespace weir::cluster {
namespace {

using namespace std::chrono_literals;

constexpr int64_t kTick = 100 * kMicrosPerMilli;
constexpr int64_t kPresencePeriod = kMicrosPerSecond;
constexpr int64_t kLeaderSilence = 3 * kMicrosPerSecond;
// When all workers are stopped together, the leader needs the others to finish its last batch.
constexpr int64_t kLinger = 500 * kMicrosPerMilli;

std::string OwnName() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  ::gethostname(host.data(), HOST_NAME_MAX);
  return fmt::format("{}:{}", host.data(), ::getpid());
}

class Worker final : public Query {
 public:
  Worker(Recipe recipe, QueryDefinition query, const QueryServices& services)
      : query_(std::move(query)),
        job_{std::move(recipe), services, query_.stream, query_.observer},
        plan_(StatefulPlan::Of(query_, services.pool)),
        cut_(job_.CutOf(query_)) {
    const WholePlan checked(plan_);
    job_.fingerprint = HashBytes(fmt::format("{} {} {} {}", cut_.Shape(), static_cast<int>(job_.recipe.sink.way),
                                             job_.stream.trigger.finite(), job_.stream.drain));
  }

  void Run(const StopRequest& stop) override {
    job_.run = DescribeRun(query_, stop, progress_);
    try {
      job_.layout = CarryIn(job_, plan_);
      Post post(SpreadOf(*query_.inputs[0]).settings(),
                fmt::format("weir.{}.{}.", job_.recipe.spec.group, job_.layout.id), cut_.edges(), job_.layout.tasks,
                job_.run);
      Work(post, stop);
    } catch (const Error& error) {
      if (error.code() != "QUERY_CANCELLED") throw;
    }
  }

  void RequireFit() const override {
    MakeQuery(job_.Assemble({}), job_.services)->RequireFit();
    RequireTasksFit(job_, plan_);
  }

  Progress progress() const override {
    Progress progress = progress_.Snapshot();
    const std::lock_guard lock(mutex_);
    if (progress.outage.empty()) progress.outage = since_news_.Micros() < kLeaderSilence ? news_.outage : "a leader";
    return progress;
  }

  std::vector<OperatorReport> operators() const override {
    std::vector<OperatorReport> reports;
    for (size_t i = 0; i < cut_.fragments().size(); ++i) reports.push_back(cut_.Describe(i));
    const std::lock_guard lock(mutex_);
    for (const auto& [fragment, work] : news_.fragments) {
      if (fragment >= reports.size()) continue;
      reports[fragment].rows = work.rows;
      reports[fragment].micros = work.micros;
    }
    return reports;
  }

  std::future<StateRows> Search(StateSearch search) override { return StateSearches().Ask(std::move(search)); }

 private:
  void Work(Post& post, const StopRequest& stop) {
    // It listens before it claims a task, and leaves the group before it waits for its threads.
    Listener listener(
        post, post.to_workers(), [&stop] { stop.Wake(); }, job_.run);
    Crew crew(job_, post);
    kafka::GroupMember member(post.settings(), job_.recipe.group, job_.recipe.spec.session_timeout);
    member.Join(post.tasks_topic(), job_.run);
    const absl::Cleanup dismiss = [&] { crew.Assign({}); };
    for (Stopwatch since_look; !stop.cancelled(); stop.Sleep(kTick)) {
      for (ToWorkers& message : listener.Take<ToWorkers>()) {
        std::visit([&](auto& kind) { Hear(std::move(kind), crew); }, message);
      }
      if (finished_ || (stop.stopping() && MayLeave(crew))) break;
      if (since_look.Micros() >= kTick / 2) {
        crew.Assign(member.Partitions());
        since_look = {};
      }
      crew.Review();
      ShowPresence(post, crew.claims());
    }
    crew.Assign({});
    post.Tell(Presence{.worker = job_.worker, .leaving = true}, job_.run);
    post.told().Await(100ms);
  }

  void ShowPresence(Post& post, std::vector<Claim> claims) {
    post.told().ThrowIfFailed();
    if (claims == shown_claims_ && since_presence_ && since_presence_->Micros() < kPresencePeriod) return;
    shown_claims_ = std::move(claims);
    since_presence_.emplace();
    post.Tell(Presence{job_.worker, name_, job_.fingerprint, shown_claims_}, job_.run);
  }

  // Once it is stopping: whether no batch needs it any more.
  bool MayLeave(const Crew& crew) {
    if (!since_stop_) since_stop_.emplace();
    if (crew.leads()) return false;
    if (news_.phase == News::Phase::kResigned && committed_batch_ >= ordered_batch_) return true;
    if (since_stop_->Micros() < kLinger) return false;
    if (!last_batch_) last_batch_ = ordered_batch_;
    return committed_batch_ >= *last_batch_ || crew.claims().empty();
  }

  void Hear(Order order, Crew& crew) {
    ordered_batch_ = std::max(ordered_batch_, order.batch);
    crew.Offer(std::make_shared<const Order>(std::move(order)));
  }

  void Hear(News news, const Crew& crew) {
    if (news.leader != news_.leader) since_presence_.reset();
    finished_ |= news.phase == News::Phase::kFinished && news.fingerprint == job_.fingerprint;
    const auto status = std::make_shared<ClusterStatus>(std::move(news.status));
    status->group = job_.recipe.group;
    status->self = name_;
    status->leads = crew.leads();
    status->restores = crew.restores();
    progress_.Update([&](Progress& progress) {
      progress.cluster = status;
      if (news.query_id.empty()) return;  // The leader has yet to open the checkpoint.
      progress.query_id = news.query_id;
      progress.watermark = std::max(progress.watermark, news.watermark);
      progress.waiting_for = news.waiting_for;
      progress.state = news.state;
    });
    const std::lock_guard lock(mutex_);
    news_ = std::move(news);
    since_news_ = {};
  }

  void Hear(const BatchReport& report, Crew& crew) {
    if (report.id <= committed_batch_) return;
    committed_batch_ = report.id;
    crew.NoteCommit();
    progress_.Update([&](Progress& progress) {
      progress.Add(report);
      progress.batch = report.id;
      progress.input_rows += report.input_rows;
      progress.late_rows += report.late_rows;
      progress.watermark = std::max(progress.watermark, report.watermark);
    });
    if (job_.observer.on_batch) job_.observer.on_batch(report);
  }

  const QueryDefinition query_;  // Only its plan and settings are used.
  Job job_;
  const StatefulPlan plan_;
  const Cut cut_;
  const std::string name_ = OwnName();
  ProgressTracker progress_;

  mutable std::mutex mutex_;  // For other threads' looks at these two.
  News news_;
  Stopwatch since_news_;

  std::vector<Claim> shown_claims_;
  std::optional<Stopwatch> since_presence_;
  int64_t ordered_batch_ = -1;
  int64_t committed_batch_ = -1;
  bool finished_ = false;
  std::optional<Stopwatch> since_stop_;
  std::optional<int64_t> last_batch_;  // That it stays for.
};

}  // namespace

std::unique_ptr<Query> MakeWorker(Recipe recipe, QueryDefinition query, const QueryServices& services) {
  return std::make_unique<Worker>(std::move(recipe), std::move(query), services);
}

}  // namespace weir::cluster
