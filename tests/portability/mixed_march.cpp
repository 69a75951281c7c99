// Compiled twice, for AVX2 and for plain x86-64, and linked. Views, tensors and pools pass between the two.
#include <axfold/parallel.hpp>

namespace ax = axfold;

float with_avx2(ax::view<const float, 2> x, const ax::thread_pool& pool);
float plain(ax::view<const float, 2> x, const ax::thread_pool& pool);

#ifdef __AVX2__
#define THIS_BUILD with_avx2
#else
#define THIS_BUILD plain
#endif

float THIS_BUILD(ax::view<const float, 2> x, const ax::thread_pool& pool) {
  const ax::thread_pool own(2);
  const ax::tensor<float, 1> columns = ax::sum<0>(x * 2, ax::on(pool));
  return ax::max(ax::slice<0>(columns, 0, 5), ax::on(own)) + ax::float16(1.0F);
}

#ifndef __AVX2__
int main() {
  ax::tensor<float, 2> ones({500, 500});
  ax::assign(ones, 1);
  const ax::thread_pool pool(2);
  return plain(ones, pool) == 1001 && (!__builtin_cpu_supports("avx2") || with_avx2(ones, pool) == 1001) ? 0 : 1;
}
#endif
