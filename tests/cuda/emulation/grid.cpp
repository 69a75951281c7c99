// Runs the threads of a grid as fibers. One runs for as long as it can, and every other launch takes them backwards, so
// a missing barrier shows. Threads that do not all reach the same step end the program.
#include <cuda_runtime.h>
#include <ucontext.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <vector>

dim3 threadIdx, blockIdx, gridDim;

namespace {

constexpr unsigned warp_size = 32, most_threads = 256;

void require(bool holds, const char* fault) {
  if (holds) return;
  std::fprintf(stderr, "group %u, thread %u: %s\n", blockIdx.x, threadIdx.x, fault);
  std::abort();
}

// A thread may be one round ahead of the slowest, so there are values for two.
struct meeting {
  unsigned arrived = 0, round = 0;
  int step = 0;
  std::array<std::array<unsigned, most_threads>, 2> values{};
  std::array<bool, 2> any{};
};

struct fiber {
  ucontext_t context{};
  std::vector<std::byte> stack = std::vector<std::byte>(1 << 17);
  const meeting* awaited = nullptr;  // null once it has ended
  unsigned round = 0, thread = 0;
};

const std::function<void()>* body = nullptr;
unsigned group_size = 0, started = 0;
bool backwards = false;
meeting of_group;
std::array<meeting, most_threads / warp_size> of_warps;
ucontext_t scheduler;
fiber* running = nullptr;

// A fiber takes one thread after the other, so a kernel without steps between threads needs only one.
void take_threads() {
  while (started < group_size) {
    threadIdx.x = running->thread = backwards ? group_size - ++started : started++;
    (*body)();
  }
  running->awaited = nullptr;
}

void resume(fiber& next) {
  running = &next;
  threadIdx.x = next.thread;
  swapcontext(&scheduler, &next.context);
}

void start(fiber& fresh) {
  getcontext(&fresh.context);
  fresh.context.uc_stack = {.ss_sp = fresh.stack.data(), .ss_flags = 0, .ss_size = fresh.stack.size()};
  fresh.context.uc_link = &scheduler;
  makecontext(&fresh.context, &take_threads, 0);
  fresh.context.uc_stack = {};  // AddressSanitizer would forget the frames on it at each switch.
  resume(fresh);
}

void run_group() {
  static std::vector<fiber> fibers(most_threads);
  started = 0;
  for (std::size_t used = 0;;) {
    bool moved = false, waiting = false;
    for (std::size_t i = 0; i < used; ++i) {
      const bool is_free = fibers[i].awaited != nullptr && fibers[i].awaited->round != fibers[i].round;
      if (is_free) resume(fibers[i]);
      moved |= is_free;
      waiting |= fibers[i].awaited != nullptr;
    }
    if (moved) continue;
    if (started == group_size) return require(!waiting, "some threads wait for others that will not come");
    start(fibers[used++]);
  }
}

// Returns which of the two rounds has the values.
unsigned meet(meeting& at, unsigned members, int step, unsigned value) {
  const unsigned round = at.round, side = round % 2;
  if (at.arrived == 0) at.step = step, at.any[side] = false;
  require(at.step == step, "threads meet at different steps");
  at.values[side][threadIdx.x] = value;
  at.any[side] |= value != 0;
  if (++at.arrived == members) at.arrived = 0, ++at.round;
  running->awaited = &at;
  running->round = round;
  if (at.round == round) swapcontext(&running->context, &scheduler);
  return side;
}

meeting& own_warp(unsigned members) {
  require(members == ~0U, "only whole warps are emulated");
  return of_warps[threadIdx.x / warp_size];
}

}  // namespace

void __syncthreads() { meet(of_group, group_size, 0, 0); }

int __syncthreads_or(int holds) { return of_group.any[meet(of_group, group_size, 1, holds != 0)]; }

int __any_sync(unsigned members, int holds) {
  meeting& warp = own_warp(members);
  return warp.any[meet(warp, warp_size, 0, holds != 0)];
}

unsigned __shfl_xor_sync(unsigned members, unsigned value, int distance) {
  meeting& warp = own_warp(members);
  require(distance > 0 && distance < int{warp_size}, "a shuffle leaves its warp");
  const unsigned side = meet(warp, warp_size, distance, value);
  return warp.values[side][threadIdx.x ^ static_cast<unsigned>(distance)];
}

// In this file, where nothing can be fused with them.
float __fadd_rn(float a, float b) { return a + b; }
double __dadd_rn(double a, double b) { return a + b; }
float __fmul_rn(float a, float b) { return a * b; }
double __dmul_rn(double a, double b) { return a * b; }

// With fewer groups than were asked for, which a kernel must allow, since a real grid has a limit too.
void emulation::run_grid(unsigned groups, unsigned threads, const std::function<void()>& kernel) {
  require(threads <= most_threads && threads % warp_size == 0, "a group must be whole warps, and at most 256 threads");
  body = &kernel;
  group_size = threads;
  backwards = !backwards;
  gridDim.x = groups < 5 ? groups : 5;
  for (unsigned group = 0; group < gridDim.x; ++group) {
    blockIdx.x = backwards ? gridDim.x - 1 - group : group;
    run_group();
  }
}
