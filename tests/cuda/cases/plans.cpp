// Plans of every op and type, some on memory that is not aligned.
#include <cuda/side.hpp>

namespace SIDE {
namespace {

using namespace ax::runtime;

// Elements of a type that is known at run time, at an odd address if `choice` is odd.
class any_buffer {
 public:
  any_buffer(dtype type, index_t count, unsigned choice, bool has_nans = false) {
    ax::detail::plans::with_element(type, [&]<class Element>() {
      using T = std::conditional_t<std::same_as<Element, bool>, std::uint8_t, Element>;
      const auto values = std::integral<Element> && (choice % 3 == 0 || type == dtype::boolean)
                              ? whole<T>(count, choice)
                              : noise<T>(count, choice, {has_nans ? std::numeric_limits<double>::quiet_NaN() : 1}, 9);
      const auto held = std::make_shared<buffer<T>>(values, choice % 2);
      address = held->address();
      read_ = [held](std::vector<long double>& all) { held->append_to(all); };
      return true;
    });
  }

  void append_to(std::vector<long double>& all) const { read_(all); }

  std::byte* address = nullptr;

 private:
  template <class T>
  static std::vector<T> whole(index_t count, unsigned seed) {
    if constexpr (std::integral<T>) return indices<T>(count, 0, 2, seed);
    return {};
  }

  std::function<void(std::vector<long double>&)> read_;
};

void run(const auto& plan, auto args) {
  std::vector<std::byte> workspace(plan.workspace_size());
  args.workspace = workspace;
  ax::detail::require(plan.run(args, here()));
}

record reduce_case(reduce_op op, dtype input, unsigned choice) {
  std::mt19937 random(choice);
  const auto one_in = [&](unsigned count) { return random() % count == 0; };
  const bool is_extreme = op >= reduce_op::min && op <= reduce_op::amax;
  const index_t length = op == reduce_op::prod || one_in(2) ? 1 + static_cast<index_t>(random() % 4) : 44;
  const bool is_exact = op < reduce_op::norm_lp || op == reduce_op::sum_squares;
  const dtype output = input >= dtype::c64 && op < reduce_op::norm1 ? dtype::c64
                       : !is_exact || one_in(2)                     ? dtype::f64
                                                                    : static_cast<dtype>(1 + random() % 14);
  reduce_desc desc{.op = op, .nan = one_in(2) ? nan_mode::omit : nan_mode::propagate, .p = 3, .eps = 0.25};
  if (one_in(3)) desc.compute = dtype::f64;
  if (one_in(2)) desc.if_empty = -3;
  if (is_extreme && one_in(2)) desc.indices = dtype::i16;
  const any_buffer x(input, 6 * length, choice, true), y(output, 7, choice / 2), i(dtype::i16, 7, choice / 4);
  reduce_args args{
      .input = x.address, .output = desc.indices && one_in(3) ? nullptr : y.address, .indices = {i.address, 12}};
  if (one_in(3)) args.alpha = 0.5, args.beta = one_in(2) ? 0 : -2;
  const auto call = [&] { run(plan_reduce(desc, {input, {6, length}}, {output, {6, 1}}), args); };
  return recorded(std::string(name_of(op)) + " of " + name_of(input) + " to " + name_of(output) + ", choice " +
                      std::to_string(choice),
                  is_exact ? same_bits : 1e-6, call, y, i);
}

record scatter_case(scatter_op op, dtype type, unsigned choice) {
  const bool has_value = op <= scatter_op::mul && choice % 3 == 0, is_bad = choice % 7 == 0;
  const any_buffer self(type, 20, choice), updates(type, 12, choice / 2), other(type, 20, choice / 4);
  const buffer<int> narrow(indices<int>(12, 0, is_bad ? 9 : 5, choice));
  const buffer<index_t> wide(indices<index_t>(3, -5, 5, choice));
  const any_buffer& output = choice % 5 < 2 ? self : other;
  const auto call = [&] {
    const tensor_desc whole(type, {5, 4});
    if (has_value)
      run(plan_scatter_value(whole, 0, {dtype::i32, {4, 3}}, 1, op),
          scatter_args{self.address, narrow.data(), output.address});
    else
      run(plan_scatter(whole, 0, {dtype::i64, {3}}, {type, {3, 4}}, op, bounds_mode::wrap),
          scatter_args{self.address, wide.data(), output.address, {}, updates.address});
  };
  const bool rounds = type >= dtype::f16 && (op == scatter_op::add || op == scatter_op::mul);
  return recorded(std::string("scatter of ") + name_of(type) + ", choice " + std::to_string(choice),
                  rounds ? 1e-6 : same_bits, call, output);
}

}  // namespace

records plan_cases() {
  records all;
  for (int type = 0; type <= static_cast<int>(dtype::c128); ++type) {
    for (int op = 0; op <= static_cast<int>(reduce_op::logsumexp); ++op) {
      for (int trial = 0; trial < 3; ++trial)
        all.push_back(
            reduce_case(static_cast<reduce_op>(op), static_cast<dtype>(type), static_cast<unsigned>(all.size())));
    }
    for (int op = 0; op < 2 * 5; ++op)
      all.push_back(
          scatter_case(static_cast<scatter_op>(op / 2), static_cast<dtype>(type), static_cast<unsigned>(all.size())));
  }
  return all;
}

}  // namespace SIDE
