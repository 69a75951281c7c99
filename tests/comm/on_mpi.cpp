// Supplies processes as ranks, and tests what only MPI has. Every process runs every test, in the same order.
#include "ranks.hpp"
#include "support/child.hpp"

#include <axfold/mpi.hpp>
#include <catch2/catch_session.hpp>

#include <cstdio>

// Through MPI's profiling interface, the tests make it report tighter limits, and watch for calls that overlap.
namespace {

int reported_level = MPI_THREAD_FUNNELED;
int reported_tag_bound = 0;
std::atomic<int> threads_in_mpi = 0;
std::atomic<bool> calls_overlapped = false;

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int MPI_Query_thread(int* level) {
  *level = reported_level;
  return MPI_SUCCESS;
}

int MPI_Comm_get_attr(MPI_Comm comm, int key, void* value, int* found) {
  const int code = PMPI_Comm_get_attr(comm, key, value, found);
  if (key == MPI_TAG_UB && reported_tag_bound > 0) *static_cast<int**>(value) = &reported_tag_bound;
  return code;
}

int MPI_Testany(int count, MPI_Request requests[], int* index, int* finished, MPI_Status* envelope) {
  if (++threads_in_mpi > 1) calls_overlapped = true;
  const int code = PMPI_Testany(count, requests, index, finished, envelope);
  --threads_in_mpi;
  return code;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace ranks {
namespace {

member member_of(MPI_Comm processes) {
  member self = {ax::mpi_communicator(processes), 0, 0, [processes] { MPI_Barrier(processes); }};
  MPI_Comm_rank(processes, &self.rank);
  MPI_Comm_size(processes, &self.size);
  return self;
}

}  // namespace

void on(std::initializer_list<int> sizes, const body& test) {
  int process = 0;
  int processes = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &process);
  MPI_Comm_size(MPI_COMM_WORLD, &processes);
  for (const int size : sizes) {
    if (size > processes) continue;
    MPI_Comm first = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, process < size ? 0 : MPI_UNDEFINED, process, &first);
    if (first == MPI_COMM_NULL) continue;
    run_noting_failures(member_of(first), test);
    report_failures();
    MPI_Comm_free(&first);
  }
}

TEST_CASE("threads and MPI give the same bits") {
  const auto compute = [](member& self) {
    std::vector<float> results;
    for (const index_t count : {small, index_t{30'001}}) {
      auto sums = samples(self.rank, count), norms = sums;
      results.push_back(ax::sum(sums, ax::across(self.comm)));
      ax::all_reduce<op::sum>(self.comm, sums);
      ax::all_reduce<op::norm_lp>(self.comm, norms, op::norm_lp{.p = 3});
      results.insert(results.end(), sums.begin(), sums.end());
      results.insert(results.end(), norms.begin(), norms.end());
    }
    return results;
  };
  on_any_size([&](member& process) {
    const std::vector<float> over_mpi = compute(process);
    on_threads(process.size, [&](member& thread) { expect(same_bits(compute(thread), over_mpi)); });
    expect(over_mpi[1] == plain_sums(process.size, 1)[0]);
  });
}

TEST_CASE("collectives leave the caller's own messages alone") {
  const member self = member_of(MPI_COMM_WORLD);
  int received = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  expect_usable(self.comm);
  MPI_Send(&self.rank, 1, MPI_INT, (self.rank + 1) % self.size, 1, MPI_COMM_WORLD);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  expect((received + 1) % self.size == self.rank);
  expect_error(errc::invalid_argument, {"MPI_COMM_NULL"}, [] { (void)ax::mpi_communicator(MPI_COMM_NULL); });
  report_failures();
}

// Open MPI has 65,535 contexts, and MPICH 2,048.
TEST_CASE("destroyed communicators give their MPI context back") {
  on({1}, [](member& /*self*/) {
    for (int i = 0; i < 70'000; ++i) (void)ax::mpi_communicator(MPI_COMM_SELF);
    expect_usable(ax::mpi_communicator(MPI_COMM_SELF));
  });
}

namespace {

bool fails_with(errc code, const std::function<void()>& call) {
  try {
    call();
  } catch (const ax::error& caught) {
    return caught.code() == code;
  }
  return false;
}

}  // namespace

TEST_CASE("a thread that MPI does not admit gets an error, and may still destroy a communicator") {
  for (const auto& [level, name] : {std::pair(MPI_THREAD_SINGLE, "SINGLE"), {MPI_THREAD_FUNNELED, "FUNNELED"}}) {
    reported_level = level;
    on({2}, [name = name](member& self) {
      std::thread([&] {
        expect_error(errc::invalid_argument, {name}, [&] { expect_usable(self.comm); });
        expect_error(errc::invalid_argument, {name}, [] { (void)ax::mpi_communicator(MPI_COMM_SELF); });
      }).join();
      expect_usable(self.comm);

      const ax::communicator own = ax::mpi_communicator(MPI_COMM_SELF);
      if (self.rank == 0) {
        std::thread([&] { const ax::communicator destroyed = std::move(self.comm); }).join();
        expect_usable(own);
      } else {
        expect_error(errc::peer_failed, {"destroyed"}, [&] { expect_usable(self.comm); });
      }
      self.barrier();
    });
  }
}

TEST_CASE("threads take turns where MPI serves one at a time") {
  reported_level = MPI_THREAD_SERIALIZED;
  on({2}, [](member& self) {
    const auto work = [](const ax::communicator& comm) {
      for (int call = 0; call < 100; ++call) expect_usable(comm);
    };
    {
      const std::jthread other(work, self.comm.create_group("other", {0, 1}));
      work(self.comm);
    }
    expect(!calls_overlapped);
  });
  reported_level = MPI_THREAD_FUNNELED;
}

TEST_CASE("a group beyond MPI's tags is an error on all its members") {
  reported_tag_bound = 3;
  on({2}, [](member& self) {
    if (self.rank == 0) expect_usable(self.comm.create_group("alone", {0}));
    expect_usable(self.comm.create_group("last", {0, 1}));
    expect_error(errc::invalid_argument, {"MPI_TAG_UB is 3"}, [&] { (void)self.comm.create_group("more", {0, 1}); });
    expect_usable(self.comm);
  });
  reported_tag_bound = 0;
}

TEST_CASE("a forked child gets an error from a communicator, and destroys it unheard") {
  on({2}, [](member& self) {
    expect(support::holds_in_child([&] {
      const ax::communicator destroyed = std::move(self.comm);
      return fails_with(errc::invalid_argument, [&] { expect_usable(destroyed); });
    }));
    expect_usable(self.comm);
  });
}

}  // namespace ranks

// Also checks the two ends of MPI's life, which no test case can: rank 0 finalises while the others wait for it.
int main(int argc, char** argv) {
  using namespace ranks;
  const auto connect = [] { (void)ax::mpi_communicator(MPI_COMM_WORLD); };
  bool right = fails_with(errc::invalid_argument, connect);
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  Catch::Session session;
  session.configData().runOrder = Catch::TestRunOrder::Declared;
  session.configData().allowZeroTests = true;
  const int failed = session.run(argc, argv);

  const ax::communicator survivor = ax::mpi_communicator(MPI_COMM_WORLD);
  const auto use = [&] { expect_usable(survivor); };
  if (survivor.rank() > 0) right = fails_with(errc::peer_failed, use) && right;
  MPI_Finalize();
  right = right && fails_with(errc::peer_failed, use) && fails_with(errc::invalid_argument, connect);
  if (!right) std::puts("a call before, during or after MPI_Finalize did not give its error");
  return failed != 0 || !right ? 1 : 0;
}
