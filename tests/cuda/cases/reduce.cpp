// Every op, on layouts that reach each kernel, each shape of a team and each way to read.
#include <cuda/side.hpp>

namespace SIDE {
namespace {

struct layout {
  ax::dims<3> extents, strides;
  index_t first;
  std::vector<int> axes;

  [[nodiscard]] index_t room() const {
    index_t last = first;
    for (int axis = 0; axis < 3; ++axis) last += std::max<index_t>(strides.at(axis) * (extents.at(axis) - 1), 0);
    return last + 1;
  }

  [[nodiscard]] ax::dims<3> kept() const {
    auto left = extents;
    for (const int axis : axes) left.at(axis) = 1;
    return left;
  }

  [[nodiscard]] std::string name() const {
    return std::string(ax::detail::list_text(extents).c_str()) + " to " + ax::detail::list_text(kept()).c_str() +
           " by " + ax::detail::list_text(strides).c_str();
  }
};

layout dense(index_t a, index_t b, index_t c, const std::vector<int>& axes) {
  return {{a, b, c}, {b * c, c, 1}, 0, axes};
}

// A sequence, rows that are aligned and not, columns, and more than one block.
std::vector<layout> few_layouts() {
  return {dense(1, 70, 5, {2}),  dense(1, 70, 37, {2}), dense(1, 9, 84, {2}),
          dense(1, 3, 301, {2}), dense(2, 140, 5, {1}), dense(1, 1, 16'390, {2})};
}

std::vector<layout> all_layouts() {
  std::vector<layout> all = few_layouts();
  for (const index_t length :
       {0, 1, 16, 17, 64, 65, 127, 128, 129, 143, 144, 257, 400, 641, 1000, 2100, 4500, 8200, 16'384, 16'401}) {
    all.push_back(dense(1, 2, length, {2}));
    if (length < 5000) all.push_back(dense(1, length, 3, {1}));
  }
  all.insert(all.end(), {dense(1, 700, 40, {1}), dense(1, 16'500, 2, {1}), dense(5, 3, 148, {0, 2}),
                         dense(11, 2, 7, {0, 2}), dense(6, 5, 4, {0, 1, 2}), dense(3, 4, 5, {}), dense(0, 4, 5, {1})});
  all.push_back({{3, 20, 30}, {1, 3, 64}, 0, {1, 2}});      // column-major and padded
  all.push_back({{2, 3, 200}, {-700, 210, -1}, 900, {2}});  // backwards
  all.push_back({{4, 6, 50}, {0, 52, 1}, 1, {0, 2}});       // broadcast
  all.push_back({{1, 35, 16'384}, {0, 3, 1}, 0, {1, 2}});   // two levels of the tree
  return all;
}

template <class Op, class T, class Out, class... Options>
void add(records& all, const char* name, const std::vector<layout>& layouts, std::initializer_list<double> specials,
         double tolerance, const Options&... options) {
  for (const layout& each : layouts) {
    const buffer<T> x(noise<T>(each.room(), static_cast<unsigned>(all.size()), specials,
                               40 + static_cast<unsigned>(each.room() / 9)));
    const buffer<Out> out(sevens<Out>(ax::detail::product(each.kept())));
    const auto call = [&] {
      ax::reduce<Op>(ax::view<const T, 3>(x.data() + each.first, each.extents, each.strides), ax::along(each.axes),
                     ax::into(ax::view<Out, 3>(out.data(), each.kept())), here(), options...);
    };
    all.push_back(recorded(name + (" of " + each.name()), tolerance, call, out));
  }
}

// Its result tells any two orders apart.
struct scrambling {
  using bits = std::uint64_t;
  AXFOLD_HOST_DEVICE static bits identity() { return 0; }
  AXFOLD_HOST_DEVICE static bits lift(bits x) { return x; }
  AXFOLD_HOST_DEVICE static bits combine(bits a, bits b) {
    return a == 0 || b == 0 ? a + b : (a ^ a >> 29) * 0x9e37'79b9'7f4a'7c15 + b;
  }
  AXFOLD_HOST_DEVICE static bits finish(bits state) { return state; }
};

}  // namespace

records reduce_cases() {
  using complex = std::complex<double>;
  constexpr double inf = std::numeric_limits<double>::infinity(), nan = std::numeric_limits<double>::quiet_NaN();
  const auto few = few_layouts(), every = all_layouts();
  records all;
  add<scrambling, std::uint64_t, std::uint64_t>(all, "a user's op", every, {}, same_bits);
  add<op::sum, float, float>(all, "sum", every, {}, same_bits);
  add<op::sum, float, float>(all, "sum that overflows", few, {3e38, -3e38}, same_bits);
  add<op::max, float, int>(all, "argmax", every, {5, 5, nan}, same_bits, ax::index_only);
  add<op::var, float, float>(all, "var", few, {}, same_bits);
  add<op::var, float, float>(all, "var that rescales", few, {1e25, inf}, same_bits);
  add<op::mean, double, double>(all, "mean", few, {nan, 1e308}, same_bits, ax::nan::omit);
  add<op::norm2, float, double>(all, "norm2", few, {1e30, 1e-30}, same_bits);
  add<op::prod, double, double>(all, "prod", few, {1e200, 1e-200}, same_bits);
  add<op::min, float, float>(all, "min", few, {nan, -inf}, same_bits);
  add<op::sum, ax::float16, float>(all, "sum of float16", few, {}, same_bits);
  add<op::amax, ax::bfloat16, ax::bfloat16>(all, "amax of bfloat16", few, {nan}, same_bits);
  add<op::mean, std::uint8_t, float>(all, "mean of bytes", few, {}, same_bits);
  add<op::stddev, std::int8_t, double>(all, "stddev of bytes", few, {}, same_bits, op::stddev{.ddof = 1});
  add<op::var, std::int64_t, double>(all, "var of long integers", few, {}, same_bits);
  add<op::mean, complex, complex>(all, "complex mean", few, {}, same_bits, ax::compensated);
  add<op::all, float, std::uint8_t>(all, "all", few, {0}, same_bits);
  add<op::logsumexp, float, float>(all, "logsumexp", few, {-inf, 80}, 1e-6);
  add<op::norm_lp, double, double>(all, "norm_lp", few, {}, 1e-14, op::norm_lp{.p = 2.5});
  return all;
}

}  // namespace SIDE
