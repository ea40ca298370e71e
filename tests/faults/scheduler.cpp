#include "tests/faults/scheduler.h"

#include <dlfcn.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <memory>
#include <random>
#include <utility>
#include <vector>

namespace weir::simulation {
namespace {

constexpr int64_t kNanosPerSecond = 1'000'000'000;
constexpr int64_t kStart = Scheduler::kStartSeconds * kNanosPerSecond;
constexpr int64_t kGiveUp = kStart + 24 * 3600 * kNanosPerSecond;
constexpr int64_t kNever = INT64_MAX;
constexpr int64_t kLockRetry = 50'000;

struct Thread {
  Thread() { ::sem_init(&turn, 0, 0); }

  sem_t turn{};
  pthread_t id{};
  void* (*start)(void*) = nullptr;
  void* argument = nullptr;
  const void* waits_for = nullptr;
  int64_t deadline = kNever;
  bool timed_out = false;
  bool finished = false;
};

// Only the thread whose turn it is touches this.
struct World {
  std::vector<Thread*> runnable;
  std::vector<Thread*> waiting;
  std::vector<Thread*> unjoined;
  std::mt19937_64 random;
  uint64_t seed = 0;
  uint64_t steps_per_switch = 1;
  uint64_t longest_step = 1;
  int64_t now = kStart;
  bool owns_clocks = false;
};

World* world = nullptr;  // Never destroyed, as static objects stop their threads at exit.
thread_local Thread* self = nullptr;

// A sanitizer must see the call, or it would not know of the threads.
template <class Function>
Function* Real(const char* name, const char* sanitizers_name) {
  void* sanitizers = ::dlsym(RTLD_DEFAULT, sanitizers_name);
  return reinterpret_cast<Function*>(sanitizers != nullptr ? sanitizers : ::dlsym(RTLD_NEXT, name));
}

#define REAL(name) Real<decltype(name)>(#name, "__interceptor_" #name)

template <class Predicate>
void MakeRunnable(Predicate wakes) {
  std::erase_if(world->waiting, [&](Thread* thread) {
    const bool woken = wakes(*thread);
    if (woken) world->runnable.push_back(thread);
    return woken;
  });
}

void Wake(const void* address, int most = INT32_MAX) {
  MakeRunnable([&](const Thread& thread) { return thread.waits_for == address && most-- > 0; });
}

Thread* TakeNext() {
  if (world->runnable.empty()) {
    int64_t first = kNever;
    for (const Thread* thread : world->waiting) first = std::min(first, thread->deadline);
    world->now = std::max(world->now, first);
  }
  if (world->now > kGiveUp) {
    std::fputs("the simulation hangs\n", stderr);
    std::abort();
  }
  MakeRunnable([](Thread& thread) { return thread.timed_out = thread.deadline <= world->now; });
  const auto chosen = world->runnable.begin() + world->random() % world->runnable.size();
  Thread* next = *chosen;
  world->runnable.erase(chosen);
  return next;
}

void AwaitTurn() {
  while (::sem_wait(&self->turn) != 0) continue;
}

void Switch() {
  Thread* next = TakeNext();
  if (next == self) return;
  ::sem_post(&next->turn);
  AwaitTurn();
}

// Returns false if the time ran out.
bool Wait(const void* address, int64_t deadline) {
  self->waits_for = address;
  self->deadline = deadline;
  self->timed_out = false;
  world->waiting.push_back(self);
  Switch();
  return !self->timed_out;
}

void Sleep(int64_t nanos) { Wait(nullptr, world->now + nanos); }

int64_t Nanos(const timespec* time) {
  const bool never = time == nullptr || time->tv_sec >= kNever / kNanosPerSecond;
  return never ? kNever : time->tv_sec * kNanosPerSecond + time->tv_nsec;
}

void* RunThread(void* thread) {
  self = static_cast<Thread*>(thread);
  AwaitTurn();
  void* result = self->start(self->argument);
  self->finished = true;
  Wake(std::exchange(self, nullptr));
  ::sem_post(&TakeNext()->turn);
  return result;
}

int WaitOn(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* deadline) {
  ::pthread_mutex_unlock(mutex);
  const bool woken = Wait(condition, Nanos(deadline));
  ::pthread_mutex_lock(mutex);
  return woken ? 0 : ETIMEDOUT;
}

// A turn passes quickest there.
void StayOnOneCore() {
  cpu_set_t cores{};
  CPU_SET(::sched_getcpu(), &cores);
  ::sched_setaffinity(0, sizeof(cores), &cores);
}

// What futures and atomics wait with.
long Futex(const int* word, int operation, int value, const timespec* timeout) {
  const int command = operation & FUTEX_CMD_MASK;
  if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET) {
    Wake(word, value);
    return 0;
  }
  const int64_t origin = command == FUTEX_WAIT && Nanos(timeout) != kNever ? world->now : 0;
  if (*word != value || Wait(word, origin + Nanos(timeout))) return 0;
  errno = ETIMEDOUT;
  return -1;
}

}  // namespace

Scheduler::Scheduler(uint64_t seed) {
  if (world == nullptr) {
    world = new World;
    self = new Thread;
    StayOnOneCore();
    std::signal(SIGABRT, [](int) { std::fprintf(stderr, "in the simulation with seed %lu\n", world->seed); });
  }
  world->owns_clocks = true;
  Sleep(1);  // Until the threads that outlive a query are idle.
  world->random.seed(world->seed = seed);
  world->steps_per_switch = std::array{2, 8, 40, 1000}[world->random() % 4];
  world->longest_step = std::array{20'000, 300'000, 3'000'000}[world->random() % 3];
  world->now = kStart;
}

Scheduler::~Scheduler() { world->owns_clocks = false; }

void Scheduler::Step() {
  world->now += static_cast<int64_t>(world->random() % world->longest_step);
  if (world->random() % world->steps_per_switch != 0) return;
  world->runnable.push_back(self);
  Switch();
}

// Threads that were started before the first Scheduler get the C library's own.
#define UNLESS_SCHEDULED(scheduled, name, ...) \
  if (!(scheduled)) {                          \
    static auto* real = REAL(name);            \
    return real(__VA_ARGS__);                  \
  }

#pragma GCC diagnostic ignored "-Wignored-attributes"

extern "C" {

int pthread_create(pthread_t* id, const pthread_attr_t* attributes, void* (*start)(void*), void* argument) noexcept {
  static auto* real = REAL(pthread_create);
  if (self == nullptr) return real(id, attributes, start, argument);
  Thread* thread = std::make_unique<Thread>().release();  // Until it is joined.
  thread->start = start;
  thread->argument = argument;
  if (real(id, attributes, RunThread, thread) != 0) std::abort();
  thread->id = *id;
  world->runnable.push_back(thread);
  world->unjoined.push_back(thread);
  return 0;
}

int pthread_join(pthread_t id, void** result) {
  static auto* real = REAL(pthread_join);
  if (self == nullptr) return real(id, result);
  Thread* thread = *std::ranges::find(world->unjoined.rbegin(), world->unjoined.rend(), id, &Thread::id);
  std::erase(world->unjoined, thread);
  if (!thread->finished) Wait(thread, kNever);
  const int status = real(id, result);
  delete thread;
  return status;
}

int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  UNLESS_SCHEDULED(self, pthread_mutex_lock, mutex)
  while (::pthread_mutex_trylock(mutex) != 0) {
    ::sched_yield();  // Its holder may be a thread that has finished, and is destroying its thread-local objects.
    Sleep(kLockRetry);
  }
  return 0;
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  UNLESS_SCHEDULED(self, pthread_cond_wait, condition, mutex)
  return WaitOn(condition, mutex, nullptr);
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* deadline) {
  UNLESS_SCHEDULED(self, pthread_cond_timedwait, condition, mutex, deadline)
  return WaitOn(condition, mutex, deadline);
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* deadline) {
  UNLESS_SCHEDULED(self, pthread_cond_clockwait, condition, mutex, clock, deadline)
  return WaitOn(condition, mutex, deadline);
}

int pthread_cond_signal(pthread_cond_t* condition) noexcept {
  UNLESS_SCHEDULED(self, pthread_cond_signal, condition)
  Wake(condition, 1);
  return 0;
}

int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  UNLESS_SCHEDULED(self, pthread_cond_broadcast, condition)
  Wake(condition);
  return 0;
}

// Like the C library's, it takes six arguments however many were passed.
[[gnu::no_sanitize_address]] long syscall(long number, ...) noexcept {
  std::array<void*, 6> words{};
  va_list arguments;
  va_start(arguments, number);
  for (void*& word : words) word = va_arg(arguments, void*);
  va_end(arguments);
  UNLESS_SCHEDULED(self && number == SYS_futex, syscall, number, words[0], words[1], words[2], words[3], words[4],
                   words[5])
  const auto integer = [&](size_t index) { return static_cast<int>(reinterpret_cast<intptr_t>(words[index])); };
  return Futex(static_cast<int*>(words[0]), integer(1), integer(2), static_cast<timespec*>(words[3]));
}

int nanosleep(const timespec* length, timespec* left) {
  UNLESS_SCHEDULED(self, nanosleep, length, left)
  Sleep(Nanos(length));
  return 0;
}

int usleep(useconds_t micros) {
  UNLESS_SCHEDULED(self, usleep, micros)
  Sleep(int64_t{micros} * 1000);
  return 0;
}

// All clocks are the same one.
int clock_gettime(clockid_t clock, timespec* time) noexcept {
  UNLESS_SCHEDULED(self && world->owns_clocks, clock_gettime, clock, time)
  *time = {world->now / kNanosPerSecond, world->now % kNanosPerSecond};
  return 0;
}

int gettimeofday(timeval* time, void* /*zone*/) noexcept {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  *time = {now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

}  // extern "C"

}  // namespace weir::simulation
