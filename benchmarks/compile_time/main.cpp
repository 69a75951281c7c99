// The time to compile a file with one reduction. CMakeLists.txt supplies the command.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <string>

int main(int argc, char** argv) {
  for (const std::string library : {"eigen", "axfold", "plan"}) {
    const auto compile = [command = COMPILE "/with_" + library + ".cpp"](benchmark::State& state) {
      for ([[maybe_unused]] const auto iteration : state)
        if (std::system(command.c_str()) != 0) state.SkipWithError("the compiler failed");
    };
    const std::string name = "compile one reduction at -O2/" + library;
    benchmark::RegisterBenchmark(name.c_str(), compile)->UseRealTime()->Iterations(1)->Repetitions(3);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
