// all_reduce of floats on two ranks, over MPI and between threads, beside MPI_Allreduce. Ranks must repeat a call the
// same number of times, so this has a timing loop of its own. Start it on two processes that are not bound to a core.
#include <axfold/mpi.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace ax = axfold;

namespace {

using call = std::function<void()>;
using make_call = std::function<call(const ax::communicator&)>;

constexpr int rounds = 11;

double microseconds_each(const call& timed, int repeats) {
  timed();  // Warms the caches and lines the ranks up.
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeats; ++i) timed();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / repeats;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

// Process 0 runs both threads, while process 1 sleeps to leave its core to them.
double on_threads(const ax::communicator& processes, const make_call& make, int repeats) {
  double time = 0;
  if (processes.rank() == 0) {
    ax::rendezvous hub;
    const auto run = [&](int rank) { return microseconds_each(make(hub.join("benchmark", 2, rank)), repeats); };
    const std::jthread other(run, 1);
    time = run(0);
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; done == 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return time;
}

// The sums are of zeros, which stay finite however often they are added.
call sum_with_mpi(std::size_t count, bool in_place) {
  return [=, x = std::vector<float>(count), out = std::vector<float>(count)]() mutable {
    MPI_Allreduce(in_place ? MPI_IN_PLACE : x.data(), out.data(), static_cast<int>(count), MPI_FLOAT, MPI_SUM,
                  MPI_COMM_WORLD);
  };
}

call sum_with_axfold(const ax::communicator& comm, std::size_t count, bool in_place) {
  return [=, x = std::vector<float>(count), out = std::vector<float>(count)]() mutable {
    if (in_place) {
      ax::all_reduce<ax::op::sum>(comm, out);
    } else {
      ax::all_reduce<ax::op::sum>(comm, x, ax::into(out));
    }
  };
}

call sum_100_tensors(const ax::communicator& comm, bool fused) {
  const auto tensors = std::make_shared<std::vector<std::vector<float>>>(100, std::vector<float>(256));
  if (!fused) {
    return [=] {
      for (auto& x : *tensors) ax::all_reduce<ax::op::sum>(comm, x);
    };
  }
  const auto calls = std::make_shared<ax::batch>(comm);
  for (auto& x : *tensors) calls->all_reduce<ax::op::sum>(x, ax::fusion_id(1));
  return [calls, tensors] { calls->run(); };
}

// The contenders take turns, so that a change in the machine's state reaches them all. Prints the median time of each,
// and after the first, the median of its ratios to the first.
void print_row(const ax::communicator& processes, const std::string& name,
               const std::vector<std::function<double()>>& contenders) {
  std::vector<std::vector<double>> times(contenders.size()), ratios(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      times[i].push_back(contenders[i]());
      ratios[i].push_back(times[i].back() / times[0].back());
    }
  }
  if (processes.rank() != 0) return;
  std::printf("| %s | %.2f |", name.c_str(), median(times[0]));
  for (std::size_t i = 1; i < contenders.size(); ++i)
    std::printf(" %.2f (%.2f) |", median(times[i]), median(ratios[i]));
  std::printf("\n");
}

void compare_with_mpi(const ax::communicator& processes, std::size_t kibibytes, bool in_place) {
  const std::size_t count = kibibytes * 1024 / sizeof(float);
  const int repeats = static_cast<int>(std::max<std::size_t>(2, 40'000 / (kibibytes + 4)));
  const make_call make = [&](const ax::communicator& comm) { return sum_with_axfold(comm, count, in_place); };
  const call theirs = sum_with_mpi(count, in_place), ours = make(processes);
  const std::string size =
      kibibytes < 1024 ? std::to_string(kibibytes) + " KiB" : std::to_string(kibibytes / 1024) + " MiB";
  print_row(processes, size + (in_place ? " in place" : " into"),
            {[&] { return microseconds_each(theirs, repeats); }, [&] { return microseconds_each(ours, repeats); },
             [&] { return on_threads(processes, make, repeats); }});
}

void compare_fused(const ax::communicator& processes) {
  constexpr int repeats = 100;
  const make_call apart = [](const ax::communicator& comm) { return sum_100_tensors(comm, false); };
  const make_call fused = [](const ax::communicator& comm) { return sum_100_tensors(comm, true); };
  print_row(processes, "MPI",
            {[&] { return microseconds_each(apart(processes), repeats); },
             [&] { return microseconds_each(fused(processes), repeats); }});
  print_row(
      processes, "threads",
      {[&] { return on_threads(processes, apart, repeats); }, [&] { return on_threads(processes, fused, repeats); }});
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const ax::communicator processes = ax::mpi_communicator(MPI_COMM_WORLD);
  const auto print = [&](const char* text) {
    if (processes.rank() == 0) std::puts(text);
  };
  if (processes.size() == 2) {
    print("| Message | MPI_Allreduce, µs | axfold over MPI | axfold between threads |\n|---|---|---|---|");
    for (const std::size_t kibibytes : {1U, 64U, 256U, 1024U, 4096U, 65536U}) {
      for (const bool in_place : {true, false}) compare_with_mpi(processes, kibibytes, in_place);
    }
    print("\n| 100 tensors of 1 KiB | 100 calls, µs | one fused batch |\n|---|---|---|");
    compare_fused(processes);
  } else {
    print("start this benchmark on two processes");
  }
  MPI_Finalize();
  return processes.size() == 2 ? 0 : 2;
}
