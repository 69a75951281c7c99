#include "scatter/problem.hpp"
#include "support/values.hpp"

namespace scattering {

constexpr std::uint64_t seeds = support::trials(160);

template <class T>
bool same_value(T a, T b) {
  const support::expected exactly{support::widen(a), 0, -1, true};
  return exactly.admits(support::widen(b));
}

// In place, against `slot = step(slot, x)` in the type Work. A slot whose old value takes no part starts at `start`.
template <class Op, class T, class Work, class... Options>
void check_plain_loop(Work start, Work (*step)(Work, Work), bool masked, const Options&... options) {
  constexpr bool omits = (std::same_as<Options, ax::nan::omit_t> || ...);
  constexpr bool excludes = (std::same_as<Options, ax::exclude_self_t> || ...);
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const scatter_problem<T> p(seed);
    if constexpr (std::same_as<Op, op::sum> && !std::integral<T>) p.coarsen();
    const strided<T> want(p.self.shape, T(1), [&](const index4& i) { return p.self[i]; });
    std::map<index4, Work> slots;
    support::for_each_position(p.extents, [&](const index4& i) {
      if ((masked && !p.mask[i]) || !takes_part(p.source[i], omits)) return;
      const index4 to = along(i, p.index[i]);
      const bool resumes = !excludes && takes_part(want[to], omits);
      Work& slot = slots.try_emplace(to, resumes ? Work(want[to]) : start).first->second;
      slot = step(slot, Work(p.source[i]));
    });
    for (const auto& [to, value] : slots) want[to] = T(value);

    [[maybe_unused]] const auto option = [&]<class Option>(const Option& given) {
      if constexpr (std::same_as<Option, std::true_type>)
        return ax::where(p.mask.input());
      else
        return given;
    };
    ax::scatter_reduce<Op, 1>(p.source.input(), p.index.input(), ax::onto(p.self.output()), option(options)...);
    // The gaps between the elements are compared too.
    REQUIRE(std::equal(want.storage(), want.storage() + want.shape.storage, p.self.storage(), same_value<T>));
  }
}

constexpr std::true_type under_mask;

template <class T>
T add(T a, T b) {
  return static_cast<T>(a + b);
}

std::uint64_t multiply(std::uint64_t a, std::uint64_t b) { return a * b; }

float greater(float a, float b) { return std::isnan(a) || a > b || (a == b && std::signbit(b)) ? a : b; }
float lesser(float a, float b) { return -greater(-a, -b); }

TEST_CASE("exact sums and products, min, max and replace have the bits of the plain loop") {
  check_plain_loop<op::sum, float>(0.0F, add<float>, false);
  check_plain_loop<op::sum, float>(0.0F, add<float>, true, under_mask);
  check_plain_loop<op::sum, float>(-0.0F, add<float>, false, ax::nan::omit);
  check_plain_loop<op::sum, float>(0.0F, add<float>, false, ax::exclude_self);
  check_plain_loop<op::sum, ax::bfloat16>(0.0F, add<float>, false);
  check_plain_loop<op::sum, std::int8_t>(std::int8_t{0}, add<std::int8_t>, false);
  check_plain_loop<op::sum, bool>(false, add<bool>, false);
  check_plain_loop<op::prod, std::uint64_t>(std::uint64_t{1}, multiply, true, under_mask);
  check_plain_loop<op::max, float>(-support::infinity, greater, false);
  check_plain_loop<op::min, float>(support::infinity, lesser, false);
  check_plain_loop<op::replace, float, float>(0, [](float, float x) { return x; }, false, ax::nan::omit);
}

TEST_CASE("mean counts the old value, and leaves a slot that receives nothing") {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    scatter_problem<float> p(seed);
    const auto out = random_tensor<float>(p.random, p.out_extents, true, false);
    ax::scatter_reduce<op::mean, 1>(p.source.input(), p.index.input(), ax::initial(p.self.input()), ax::nan::omit,
                                    ax::where(p.mask.input()), ax::into(out.output()));
    arrivals all = p.arrive(true, true);
    bool right = true;
    support::for_each_position(p.out_extents, [&](const index4& i) {
      support::slice& s = all[i];
      if (s.empty() || !std::isnan(p.self[i])) s.push_back({p.self[i], -1});
      right &= support::reference(op::mean{}, s, support::roundoff<float>() / 8).admits(out[i]);
    });
    REQUIRE(right);
  }
}

TEST_CASE("the winner is the first of the greatest, or -1 where that is the old value") {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const scatter_problem<float> p(seed);
    const auto [best, who] =
        ax::scatter_reduce<op::max, 1>(p.source.input(), p.index.input(), ax::initial(p.self.input()), ax::with_index);
    arrivals all = p.arrive(false, false);
    bool right = true;
    support::for_each_position(p.out_extents, [&](const index4& i) {
      all[i].insert(all[i].begin(), {p.self[i], 1'000'000});
      const support::expected want = support::reference(op::max{}, all[i], 0);
      right &= want.admits(best(i[0], i[1], i[2], i[3]));
      right &= who(i[0], i[1], i[2], i[3]) == (want.index == 1'000'000 ? -1 : want.index);
    });
    REQUIRE(right);
  }
}

template <class Op>
void check_new_slots(const Op& parameters) {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const scatter_problem<float> p(seed);
    ax::scatter_reduce<Op, 1>(p.source.input(), p.index.input(), parameters, ax::into(p.self.output()));
    arrivals all = p.arrive(false, false);
    bool right = true;
    // They work in double, so only the last rounding shows.
    support::for_each_position(p.out_extents, [&](const index4& i) {
      right &= support::reference(parameters, all[i], support::roundoff<float>() / 8).admits(p.self[i]);
    });
    REQUIRE(right);
  }
}

TEST_CASE("a bare output gets each slot's own reduction") {
  check_new_slots(op::var{.ddof = 1});
  check_new_slots(op::norm2{});
}

TEST_CASE("a product of complex numbers under a mask starts from the old value") {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    scatter_problem<std::complex<double>> p(seed);
    // Of size 1, so that the plain loop stays in range.
    support::for_each_position(p.extents,
                               [&](const index4& i) { p.source[i] = std::polar(1.0, 3 * p.random.signed_unit()); });
    std::map<index4, std::complex<double>> want;
    support::for_each_position(p.out_extents,
                               [&](const index4& i) { want[i] = p.self[i] = {1, p.random.signed_unit()}; });
    support::for_each_position(p.extents, [&](const index4& i) {
      if (p.mask[i]) want[along(i, p.index[i])] *= p.source[i];
    });
    ax::scatter_reduce<op::prod, 1>(p.source.input(), p.index.input(), ax::onto(p.self.output()),
                                    ax::where(p.mask.input()));
    REQUIRE(std::ranges::all_of(want,
                                [&](const auto& each) { return std::abs(p.self[each.first] - each.second) < 1e-11; }));
  }
}

// Lengths that are empty, short, of several blocks and long, in one call.
std::vector<index_t> random_offsets(generator& random, index_t length) {
  std::vector<index_t> offsets{random.one_in(3) ? random.between(0, length / 4) : 0};
  const index_t usual = std::array<index_t, 4>{2, 8, 70, 3000}[random.bits() % 4];
  while (offsets.size() < 2000 && (offsets.back() < length ? !random.one_in(300) : random.one_in(2)))
    offsets.push_back(std::min(length, offsets.back() + random.between(0, random.one_in(30) ? 400 : usual)));
  return offsets;
}

template <class Op, class T, class Result, class... Options>
void check_segments(const Options&... options) {
  constexpr bool masked = (std::same_as<Options, ax::nan::omit_t> || ...);
  constexpr bool indexed = (std::same_as<Options, ax::with_index_t> || ...);
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    generator random(seed);
    const index4 extents =
        random.one_in(3) ? index4{1, random.between(0, 12000), 1, 1} : support::random_extents(random, 20000);
    const auto source = random_tensor<T>(random, extents, false, random.one_in(4));
    const std::vector<index_t> offsets = random_offsets(random, extents[1]);
    const index4 out_extents = along(extents, std::ssize(offsets) - 1);
    const auto out = random_tensor<Result>(random, out_extents, true, false);
    const auto who = random_tensor<std::int32_t>(random, out_extents, true, false);
    INFO("seed " << seed << "\nsource " << source.shape << "\nout " << out.shape);
    if constexpr (indexed)
      ax::segment_reduce<Op, 1>(source.input(), offsets, ax::into(out.output(), who.output()), options...);
    else
      ax::segment_reduce<Op, 1>(source.input(), offsets, ax::into(out.output()), options...);
    bool right = true;
    support::for_each_position(out_extents, [&](const index4& i) {
      support::slice s;
      for (index_t at = offsets.data()[i[1]]; at < offsets.data()[i[1] + 1]; ++at) {
        if (takes_part(source[along(i, at)], masked)) s.push_back({support::widen(source[along(i, at)]), at});
      }
      const support::expected want = support::reference(Op{}, s, support::roundoff<Result>());
      right &= want.admits(support::widen(out[i])) && (!indexed || who[i] == want.index);
    });
    REQUIRE(right);
  }
}

TEST_CASE("segments agree with the reference, within the bound of reduce") {
  check_segments<op::sum, float, float>();
  check_segments<op::sum, std::int8_t, std::int64_t>();
  check_segments<op::var, double, double>();
  check_segments<op::max, float, float>(ax::nan::omit, ax::with_index);
}

TEST_CASE("gather agrees with indexing, in assign and in reduce") {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    scatter_problem<double> p(seed);
    const strided<std::int16_t> small(
        p.self.shape, 0, [&](const index4& i) { return static_cast<std::int16_t>(i[0] + 3 * i[1] + 5 * i[2] - i[3]); });
    const auto picked = ax::gather<1>(p.self.input() + small.input(), p.index.input());
    const auto out = random_tensor<double>(p.random, p.extents, true, false);
    ax::assign(out.output(), picked);
    const std::vector<int> axes = support::random_axes(p.random);
    const auto greatest = ax::max(picked, ax::along(axes), ax::if_empty(0));
    bool right = true;
    support::for_each_position(p.extents, [&](const index4& i) {
      const index4 from = along(i, p.index[i]);
      right &= same_value(p.self[from] + small[from], out[i]);
    });
    REQUIRE(right);
    const auto want = ax::max(out.input(), ax::along(axes), ax::if_empty(0));
    REQUIRE(std::equal(want.data(), want.data() + want.size(), greatest.data(), same_value<double>));
  }
}

}  // namespace scattering
