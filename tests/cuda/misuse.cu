// Calls that must not compile under nvcc, and their accepted twins. See misuse.sh.
#include <axfold/cuda.hpp>

namespace ax = axfold;

#ifdef UNMARKED
#define MARK  // error: calling a __host__ function
#else
#define MARK AXFOLD_HOST_DEVICE
#endif

struct halving {
  MARK float operator()(float x) const { return x / 2; }
};

void calls(ax::view<float, 1> x, ax::view<float, 0> out, ax::cuda::stream stream) {
#ifdef MISUSE
  ax::sum(x, into(out));                                      // error: give on(cuda::stream(s))
  ax::sum(x, ax::on(stream));                                 // error: returns no host memory
  ax::eval(x, ax::on(stream));                                // error: on the GPU, use assign
  ax::cumsum<0>(x, into(x), ax::on(stream));                  // error: cumsum does not run on a GPU
  (void)ax::runtime::softmax_plan{}.run({}, ax::on(stream));  // error: a softmax plan does not run on a GPU
#else
  ax::assign(out, ax::elementwise(halving{}, ax::chip<0>(x, 0)), ax::on(stream));
#endif
}
