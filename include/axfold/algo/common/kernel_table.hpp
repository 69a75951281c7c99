// The kernels of a reduction without their types, as the driver calls them.
#pragma once

#include <axfold/kernel/short_slices.hpp>

namespace axfold::detail::inline AXFOLD_ISA {

// The kernels of one op on one source. States are passed as the bytes of a tile.
struct kernel_table {
  using kernel = void (*)(const void*, const reduction_plan&, const slab&, std::byte*);

  index_t pack_bytes;
  kernel rows, columns, scalars;
  void (*unfold)(const void*, const reduction_plan&, const slab&, const std::byte*, std::byte*);
  void (*reset)(const void*, std::byte*, index_t);
  void (*merge)(const void*, std::byte*, const std::byte*, index_t);
  bool merges_dearly = false;
};

template <class Accumulation>
inline constexpr kernel_table kernels_of = [] {
  using states = typename Accumulation::states;
  struct cast {
    static const Accumulation& self(const void* erased) { return *static_cast<const Accumulation*>(erased); }
    static states* tile(const std::byte* bytes) { return reinterpret_cast<states*>(const_cast<std::byte*>(bytes)); }
  };
  kernel_table table{sizeof(states), {}, {}, {}, {}, {}, {}, merges_dearly<decltype(Accumulation::op.reducer)>};
  table.reset = [](const void* a, std::byte* to, index_t packs) { cast::self(a).reset(cast::tile(to), packs); };
  table.merge = [](const void* a, std::byte* to, const std::byte* from, index_t packs) {
    cast::self(a).merge(cast::tile(to), cast::tile(from), packs);
  };
  table.scalars = [](const void* a, const reduction_plan& plan, const slab& box, std::byte* to) {
    cast::self(a).by_scalars(plan, box, cast::tile(to));
  };
  table.columns = table.scalars;
  if constexpr (Accumulation::width > 1) {
    table.rows = [](const void* a, const reduction_plan& plan, const slab& box, std::byte* to) {
      cast::self(a).by_rows(plan, box, cast::tile(to));
    };
    table.columns = [](const void* a, const reduction_plan& plan, const slab& box, std::byte* to) {
      cast::self(a).by_columns(plan, box, cast::tile(to));
    };
    table.unfold = [](const void* a, const reduction_plan& plan, const slab& box, const std::byte* from,
                      std::byte* to) { cast::self(a).unfold(plan, box, cast::tile(from), cast::tile(to)); };
  }
  return table;
}();

// The objects must outlive it.
struct reduction_steps {
  const kernel_table* kernels;
  const void* accumulation;
  const void* storing;
  void (*store)(const void*, const reduction_plan&, const slab&, const std::byte*);

  // All the steps in one, where there is such a kernel.
  void (*short_slices)(const reduction_steps&, const reduction_plan&, const slab&) = nullptr;

  template <class Accumulation, class Storing>
  static reduction_steps of(const Accumulation& accumulate, const Storing& store_tile, const kernel_table& kernels) {
    reduction_steps steps{
        &kernels, &accumulate, &store_tile,
        [](const void* erased, const reduction_plan& plan, const slab& tile, const std::byte* finished) {
          (*static_cast<const Storing*>(erased))(plan, tile,
                                                 reinterpret_cast<const typename Accumulation::states*>(finished));
        }};
    if constexpr (takes_short_slices<Accumulation, Storing>) {
      steps.short_slices = [](const reduction_steps& self, const reduction_plan& plan, const slab& tile) {
        reduce_short_slices(plan, tile, *static_cast<const Accumulation*>(self.accumulation),
                            static_cast<const Storing*>(self.storing)->writers);
      };
    }
    return steps;
  }

  // The bytes that a schedule must leave for the states of a pack of slices.
  [[nodiscard]] index_t pack_bytes(const reduction_plan& plan, bool store_last) const {
    const bool in_registers =
        short_slices != nullptr && !store_last && plan.kept[0].extent >= plan.lanes && plan.has_short_slices();
    return in_registers ? 0 : kernels->pack_bytes;
  }
};

}  // namespace axfold::detail::inline AXFOLD_ISA
