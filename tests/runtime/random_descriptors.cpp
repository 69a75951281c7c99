// Descriptors and buffers at random, valid and not. The test knows which it has spoiled, and a sanitiser sees the rest.
#include "runtime/any_tensor.hpp"

namespace plans {
namespace {

// Draws valid values, but now and then a bad one, which it remembers.
class saboteur {
 public:
  explicit saboteur(support::generator& random) : random_(random) {}

  bool has_struck = false;

  bool strikes() {
    const bool now = random_.one_in(40);
    has_struck = has_struck || now;
    return now;
  }

  template <class Enum>
  Enum code(Enum valid, int count) {
    return strikes() ? Enum{one_of(random_, std::array{-1, count, 256, INT32_MIN, INT32_MAX})} : valid;
  }

  tensor_desc desc(dtype type, const position& valid, bool may_broadcast) {
    const tensor_desc good = random_desc(random_, type, valid, may_broadcast);
    position extents = valid, strides(good.strides().begin(), good.strides().end());
    if (strikes()) extents.resize(static_cast<std::size_t>(random_.between(9, 40)), 1), strides = extents;
    if (!extents.empty() && strikes()) extents[0] = one_of(random_, std::array<index_t, 2>{-1, INT64_MIN});
    if (extents.size() > 1 && strikes()) extents[0] = extents[1] = index_t{1} << 32;
    if (!extents.empty() && extents.back() > 1 && strikes()) strides.back() = random_.one_in(2) ? INT64_MAX : INT64_MIN;
    if (strikes()) strides.push_back(1);
    return {code(type, 15), extents, strides};
  }

  std::byte* pointer(any_tensor& x) { return !x.memory.empty() && strikes() ? nullptr : x.data(); }
  std::span<std::byte> room(bytes& all) { return std::span(all).subspan(!all.empty() && strikes() ? 1 : 0); }

 private:
  support::generator& random_;
};

position small_shape(support::generator& random) {
  position extents(static_cast<std::size_t>(random.between(0, 8)));
  for (index_t& extent : extents) extent = random.one_in(25) ? 0 : random.between(1, extents.size() < 3 ? 11 : 2);
  return extents;
}

// Any bits at all, but for a bool.
any_tensor noise(support::generator& random, const tensor_desc& desc) {
  any_tensor x(desc);
  for (std::byte& b : x.memory) b = static_cast<std::byte>(random.bits() & (desc.type() == dtype::boolean ? 1 : 255));
  return x;
}

bool agrees(const status& s, bool is_bad) {
  UNSCOPED_INFO(s.message());
  return s.ok() != is_bad && std::string_view(s.message()).empty() == s.ok();
}

TEST_CASE("A random reduction is refused, with its outputs untouched, exactly when something is wrong") {
  support::generator random(2);
  int ran = 0;
  for (int trial = 0; trial < support::trials(20'000); ++trial) {
    CAPTURE(trial);
    saboteur bad(random);
    const dtype from = one_of(random, all_types), to = one_of(random, all_types);
    const auto op = static_cast<reduce_op>(random.between(0, 14));
    const bool ordered = op == reduce_op::min || op == reduce_op::max;
    const bool keeps_phase = op == reduce_op::sum || op == reduce_op::prod || op == reduce_op::mean;
    reduce_desc d{.op = bad.code(op, 15), .nan = bad.code(random.one_in(2) ? nan_mode::omit : nan_mode::propagate, 2)};
    if (random.one_in(3)) d.compute = bad.code(one_of(random, all_types), 15);
    if (ordered || op == reduce_op::amax ? random.one_in(2) : bad.strikes()) {
      d.indices = bad.code(one_of(random, std::array{dtype::u16, dtype::i32, dtype::u64}), 15);
    }
    if (op >= reduce_op::norm_lp && op <= reduce_op::norm_lp_power_p_sum) {
      d.p = bad.strikes() ? one_of(random, std::array{0.99, -2.0, std::nan("")})
                          : one_of(random, std::array{1.0, 1.5, 1025.0, 1e300});
    }
    const position extents = small_shape(random);
    position kept = extents;
    for (index_t& extent : kept) extent = random.one_in(2) ? 1 : bad.strikes() ? extent + 2 : extent;
    const bool has_empty_slices = std::ranges::count(extents, 0) > 0 && std::ranges::count(kept, 0) == 0;
    const reduce_plan plan = plan_reduce(d, bad.desc(from, extents, true), bad.desc(to, kept, false));
    REQUIRE(agrees(plan.status(), bad.has_struck || (ordered && has_empty_slices) ||
                                      (complex(from) && (ordered || op == reduce_op::logsumexp)) ||
                                      (complex(from) && keeps_phase && !complex(to))));
    if (!plan) continue;

    any_tensor input = noise(random, plan.input()), output = noise(random, plan.output());
    bytes indices(plan.indices_size()), workspace(plan.workspace_size());
    const std::array before{output.memory, indices};
    constexpr std::array factors{1.0, 0.0, -3.0, 1e300, HUGE_VAL, double{NAN}};
    const status s = plan.run({bad.pointer(input), d.indices ? output.data() : bad.pointer(output), bad.room(indices),
                               bad.room(workspace), one_of(random, factors), one_of(random, factors)});
    REQUIRE(agrees(s, bad.has_struck));
    REQUIRE((s.ok() || before == std::array{output.memory, indices}));
    ran += s.ok() ? 1 : 0;
  }
  CHECK(ran > support::trials(5000));
}

TEST_CASE("A random scatter is refused, with its output untouched, exactly when something is wrong") {
  support::generator random(4);
  int ran = 0;
  for (int trial = 0; trial < support::trials(10'000); ++trial) {
    CAPTURE(trial);
    saboteur bad(random);
    const dtype type = one_of(random, all_types);
    const position extents = small_shape(random);
    const index_t rank = std::max<index_t>(std::ssize(extents), 1);
    const index_t axis = random.between(0, rank - 1);
    position index_extents;
    for (const index_t extent : extents) {
      const bool is_free = std::ssize(index_extents) == axis;
      index_extents.push_back(is_free ? random.between(0, 5) : bad.strikes() ? extent + 1 : extent - extent / 3);
    }
    const index_t dim =
        bad.strikes() ? one_of(random, std::array{rank, -rank - 1, INT64_MAX}) : axis - rank * random.between(0, 1);
    const tensor_desc self_desc = bad.desc(type, extents, true);
    const tensor_desc index_desc = bad.desc(random.one_in(2) ? dtype::i32 : dtype::i64, index_extents, true);
    const scatter_op op = bad.code(static_cast<scatter_op>(random.between(0, 2)), 3);
    const scalar value = type < dtype::f64 && bad.strikes() ? 1e300 : 1;
    const scatter_plan plan = plan_scatter_value(self_desc, dim, index_desc, value, op, bad.desc(type, extents, false));
    REQUIRE(agrees(plan.status(), bad.has_struck));
    if (!plan) continue;

    any_tensor self = noise(random, self_desc), output = noise(random, plan.output()), index(index_desc);
    const index_t slots = extents.empty() ? 1 : extents[static_cast<std::size_t>(axis)];
    index.fill([&] { return static_cast<wide>(random.between(0, std::max<index_t>(slots - 1, 0))); });
    if (!index.memory.empty() && bad.strikes()) index.set(position(extents.size()), random.one_in(2) ? -1e30 : 1e30);
    bytes workspace(plan.workspace_size());
    const bytes before = output.memory;
    const status s = plan.run({bad.pointer(self), bad.pointer(index), bad.pointer(output), bad.room(workspace)});
    REQUIRE(agrees(s, bad.has_struck || (slots == 0 && !index.memory.empty())));
    REQUIRE((s.ok() || output.memory == before));
    ran += s.ok() ? 1 : 0;
  }
  CHECK(ran > support::trials(3000));
}

}  // namespace
}  // namespace plans
