// Each kind of shape and element, on one thread, beside Eigen, oneDNN and a loop that only reads the input.
#include <array>
#include <cmath>
#include <cstdio>
#include <memory>
#include <unsupported/Eigen/CXX11/Tensor>

#include "support/harness.hpp"

#if defined(AXFOLD_HAVE_ONEDNN) && !defined(WITHOUT_ONEDNN)
#include <omp.h>

#include <dnnl.hpp>
#endif

namespace {

namespace ax = axfold;
namespace op = ax::op;
using ax::index_t;

template <class T>
constexpr index_t capacity = std::is_same_v<T, float> ? 1 << 26 : 1 << 23;

// Each job says how axfold spells it, how Eigen's Tensor does, and where it can, how Eigen's Array does.
// x and y are two inputs of one shape; only the distance reads y.
struct job {
  static constexpr index_t inputs = 1;
  using result = float;
};

struct sum : job {
  static constexpr const char* name = "sum";
  static void mine(auto x, auto, auto axes, auto out) { ax::reduce<op::sum, decltype(axes)>(x, out); }
  static auto tensor(const auto& x, const auto&, auto axes) { return x.template cast<float>().sum(axes); }
  static auto array(const auto& x, const auto&, auto along) { return along(x).sum(); }
};

struct mean : job {
  static constexpr const char* name = "mean";
  static void mine(auto x, auto, auto axes, auto out) { ax::reduce<op::mean, decltype(axes)>(x, out); }
  static auto tensor(const auto& x, const auto&, auto axes) { return x.template cast<float>().mean(axes); }
};

struct max : job {
  static constexpr const char* name = "max";
  static void mine(auto x, auto, auto axes, auto out) { ax::reduce<op::max, decltype(axes)>(x, out); }
  static auto tensor(const auto& x, const auto&, auto axes) {
    return x.template maximum<decltype(axes), Eigen::PropagateNaN>(axes).template cast<float>();
  }
};

struct norm2 : job {
  static constexpr const char* name = "norm2";
  static void mine(auto x, auto, auto axes, auto out) { ax::reduce<op::norm2, decltype(axes)>(x, out); }
  static auto tensor(const auto& x, const auto&, auto axes) { return x.square().sum(axes).sqrt(); }
  static auto array(const auto& x, const auto&, auto along) { return along(x.square()).sum().sqrt(); }
};

struct argmax : job {
  static constexpr const char* name = "argmax";
  using result = Eigen::Index;
  static void mine(auto x, auto, auto axes, auto out) { ax::reduce<op::max, decltype(axes)>(x, ax::index_only, out); }
  static auto tensor(const auto& x, const auto&, auto axes) { return x.argmax(axes[0]); }
};

struct distance : job {
  static constexpr const char* name = "squared distance";
  static constexpr index_t inputs = 2;
  static void mine(auto x, auto y, auto axes, auto out) { ax::reduce<op::sum, decltype(axes)>(ax::square(x - y), out); }
  static auto tensor(const auto& x, const auto& y, auto axes) { return (x - y).square().sum(axes); }
  static auto array(const auto& x, const auto& y, auto along) { return along((x - y).square()).sum(); }
};

template <class T>
struct element {
  using eigen = T;
  static constexpr const char* name = std::is_same_v<T, float> ? "" : std::is_signed_v<T> ? " int8" : " uint8";
};

template <>
struct element<ax::float16> {
  using eigen = Eigen::half;
  static constexpr const char* name = " float16";
};

template <>
struct element<ax::bfloat16> {
  using eigen = Eigen::bfloat16;
  static constexpr const char* name = " bfloat16";
};

#if defined(AXFOLD_HAVE_ONEDNN) && !defined(WITHOUT_ONEDNN)
template <class T>
constexpr auto onednn_type = std::is_same_v<T, float>          ? dnnl::memory::data_type::f32
                             : std::is_same_v<T, ax::float16>  ? dnnl::memory::data_type::f16
                             : std::is_same_v<T, ax::bfloat16> ? dnnl::memory::data_type::bf16
                             : std::is_same_v<T, std::int8_t>  ? dnnl::memory::data_type::s8
                                                               : dnnl::memory::data_type::u8;

template <class Job>
constexpr auto onednn_algorithm = std::is_same_v<Job, sum>     ? dnnl::algorithm::reduction_sum
                                  : std::is_same_v<Job, mean>  ? dnnl::algorithm::reduction_mean
                                  : std::is_same_v<Job, max>   ? dnnl::algorithm::reduction_max
                                  : std::is_same_v<Job, norm2> ? dnnl::algorithm::reduction_norm_lp_sum
                                                               : dnnl::algorithm::undef;

// Empty where oneDNN has no such reduction on this CPU.
std::function<void()> onednn_reduction(dnnl::algorithm algorithm, dnnl::memory::data_type type,
                                       const dnnl::memory::dims& from, const dnnl::memory::dims& to, const void* input,
                                       void* output) {
  if (algorithm == dnnl::algorithm::undef) return {};
  omp_set_num_threads(1);
  const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  const auto order = from.size() == 2 ? dnnl::memory::format_tag::ab : dnnl::memory::format_tag::abc;
  const dnnl::memory source({from, type, order}, cpu, const_cast<void*>(input));
  const dnnl::memory destination({to, dnnl::memory::data_type::f32, order}, cpu, output);
  const dnnl::reduction::primitive_desc plan(cpu, algorithm, source.get_desc(), destination.get_desc(), 2, 0, {}, true);
  if (!plan) return {};
  return [stream = dnnl::stream(cpu), reduction = dnnl::reduction(plan),
          arguments = std::unordered_map<int, dnnl::memory>{{DNNL_ARG_SRC, source}, {DNNL_ARG_DST, destination}}] {
    reduction.execute(stream, arguments);
  };
}
#endif

// A timing counts only if its result is axfold's, to within the drift of a plain float loop.
template <class Result>
void add_checked(const std::string& name, index_t bytes, const std::function<void()>& mine,
                 const std::function<void()>& theirs, const std::shared_ptr<std::vector<Result>>& out) {
  harness::add_prepared(name, bytes, [=, checked = false]() mutable {
    if (std::exchange(checked, true)) return theirs;
    mine();
    const std::vector<Result> expected(out->begin(), out->end());
    std::ranges::fill(*out, -1);
    theirs();
    if (!std::ranges::equal(*out, expected, [](auto a, auto b) { return std::abs(a - b) * 20 <= std::abs(b); })) {
      std::fprintf(stderr, "%s does not agree with axfold\n", name.c_str());
      std::exit(1);
    }
    return theirs;
  });
}

template <class Job, class T, int... Axes, std::integral... Extents>
void compare(const std::string& kind, Extents... extents) {
  constexpr int rank = sizeof...(Extents), kept_rank = rank - sizeof...(Axes);
  using result = typename Job::result;
  const std::array<index_t, rank> from{extents...};
  std::array<index_t, rank> to = from;
  ((to[Axes] = 1), ...);
  Eigen::DSizes<Eigen::Index, kept_rank> kept;
  for (int d = 0, k = 0; d < rank; ++d)
    if (((d != Axes) && ...)) kept[k++] = from[static_cast<std::size_t>(d)];

  std::string name = std::string(Job::name) + element<T>::name + ", " + kind;
  for (const index_t& extent : from) (name += &extent == from.data() ? ' ' : 'x') += std::to_string(extent);
  const index_t size = (index_t{extents} * ...), bytes = Job::inputs * size * index_t{sizeof(T)};
  const T* x = harness::random_data<T, capacity<T>>();
  const T* y = x + size;
  const auto out = std::make_shared<std::vector<result>>(kept.TotalSize());

  const ax::view<const T, rank> x_view(x, {extents...}), y_view(y, {extents...});
  const auto out_view = std::apply([&](auto... e) { return ax::view<result, rank>(out->data(), {e...}); }, to);
  const std::function<void()> mine = [=] { Job::mine(x_view, y_view, ax::axes<Axes...>{}, ax::into(out_view)); };
  harness::add(name + "/axfold", bytes, mine);
  harness::add(name + "/bare read", bytes, [=] { harness::bare_read(x, bytes); });

  const auto on_tensor = [=] {
    using eigen = typename element<T>::eigen;
    using input = Eigen::TensorMap<const Eigen::Tensor<eigen, rank, Eigen::RowMajor>>;
    const input a(reinterpret_cast<const eigen*>(x), extents...), b(reinterpret_cast<const eigen*>(y), extents...);
    Eigen::TensorMap<Eigen::Tensor<result, kept_rank, Eigen::RowMajor>> c(out->data(), kept);
    c = Job::tensor(a, b, Eigen::IndexList<Eigen::type2index<Axes>...>{});
  };
  add_checked(name + "/Eigen Tensor", bytes, mine, on_tensor, out);

  using array = Eigen::Map<const Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;
  constexpr bool has_array = std::is_same_v<Job, sum> || std::is_same_v<Job, norm2> || std::is_same_v<Job, distance>;
  if constexpr (has_array && rank == 2 && std::is_same_v<T, float>) {
    const auto on_array = [=] {
      const auto along = [](const auto& e) {
        if constexpr (((Axes == 0) && ...))
          return e.colwise();
        else
          return e.rowwise();
      };
      const array a(x, extents...), b(y, extents...);
      Eigen::Map<Eigen::ArrayXf>(out->data(), kept[0]) = Job::array(a, b, along);
    };
    add_checked(name + "/Eigen Array", bytes, mine, on_array, out);
  }

#if defined(AXFOLD_HAVE_ONEDNN) && !defined(WITHOUT_ONEDNN)
  if (const auto on_onednn = onednn_reduction(onednn_algorithm<Job>, onednn_type<T>, {from.begin(), from.end()},
                                              {to.begin(), to.end()}, x, out->data()))
    add_checked(name + "/oneDNN", bytes, mine, on_onednn, out);
#endif
}

template <class Job, class T = float>
void rows(index_t count, index_t length) {
  compare<Job, T, 1>("rows", count, length);
}

template <class Job, class T = float>
void columns(index_t length, index_t count) {
  compare<Job, T, 0>("columns", length, count);
}

}  // namespace

int main(int argc, char** argv) {
  rows<sum>(1024, 1024);
  rows<max>(1024, 1024);
  rows<norm2>(1024, 1024);
  rows<argmax>(1024, 1024);
  rows<sum>(8192, 8192);
  rows<distance>(4096, 128);
  rows<sum>(300'000, 3);
  rows<norm2>(70'000, 13);
  rows<mean>(30'000, 37);
  rows<argmax>(100'000, 10);
  columns<sum>(1024, 1024);
  columns<max>(1024, 1024);
  columns<norm2>(1024, 1024);
  columns<argmax>(1024, 1024);
  columns<sum>(300'000, 3);
  compare<sum, float, 1>("middle axis", 100, 150, 70);
  compare<sum, float, 1>("middle axis", 7000, 31, 5);
  compare<mean, float, 0, 2>("outer axes", 32, 64, 784);
  rows<sum, ax::float16>(1024, 4096);
  rows<max, ax::bfloat16>(1024, 4096);
  rows<sum, std::int8_t>(1024, 4096);
  columns<mean, std::uint8_t>(1080 * 1920, 3);

  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
