// What a plan checks of the memory that it is run on.
#pragma once

#include <axfold/runtime/tensor_desc.hpp>

#include <initializer_list>

namespace axfold::detail::inline AXFOLD_ISA::plans {

struct buffer {
  const char* name;
  strided memory;
  index_span extents;
  bool is_written;
  bool is_used = true;

  [[nodiscard]] bool has_elements() const { return is_used && product(extents) > 0; }
};

inline status check_size(const char* name, std::span<const std::byte> given, index_t needed) {
  if (given.size() >= static_cast<std::size_t>(needed)) return {};
  return status::failure(errc::buffer_too_small, "%s has %zu bytes, but the plan needs %lld", name, given.size(),
                         printed(needed));
}

// The first `size` bytes, which is all that a run touches. `size` must outlive the result.
inline buffer byte_buffer(const char* name, std::span<std::byte> given, const index_t& size) {
  return {name, {given.data(), 1, {1}}, {&size, 1}, true};
}

inline status check_address(const buffer& x) {
  if (x.memory.data == nullptr) {
    return status::failure(errc::null_pointer, "%s is null, but its extents %s need elements", x.name,
                           list_text(x.extents).c_str());
  }
  strided relative = x.memory;
  relative.data = nullptr;
  const address_range reach = addresses(relative, x.extents);
  const auto start = std::bit_cast<index_t>(x.memory.data);
  // A pointer with a tag in its top byte is negative here.
  if (start > 0 ? start + reach.first > 0 && start <= INT64_MAX - x.memory.size - reach.last
                : start >= INT64_MIN - reach.first && start + x.memory.size + reach.last <= 0) {
    return {};
  }
  return status::failure(errc::invalid_argument, "%s at %p reaches from byte %lld to %lld, out of the address space",
                         x.name, static_cast<void*>(x.memory.data), printed(reach.first), printed(reach.last));
}

// Each that has elements must be somewhere, and one that is written must share no byte with another.
inline status check_buffers(std::initializer_list<buffer> buffers) {
  for (const buffer* x = buffers.begin(); x != buffers.end(); ++x) {
    if (!x->has_elements()) continue;
    if (status checked = check_address(*x); !checked.ok()) return checked;
    for (const buffer* earlier = buffers.begin(); earlier != x; ++earlier) {
      if (!earlier->has_elements() || !(x->is_written || earlier->is_written)) continue;
      if (overlap_of(x->memory, x->extents, earlier->memory, earlier->extents) == overlap::none) continue;
      return status::failure(errc::invalid_argument, "%s at %p and %s at %p overlap; each needs memory of its own",
                             earlier->name, static_cast<void*>(earlier->memory.data), x->name,
                             static_cast<void*>(x->memory.data));
    }
  }
  return {};
}

// A workspace may have any alignment, so it has room to move its scratch up to a cache line.
inline constexpr index_t workspace_slack = 63;

constexpr index_t workspace_for(index_t scratch) { return scratch == 0 ? 0 : scratch + workspace_slack; }

constexpr index_t scratch_size(index_t workspace) { return workspace == 0 ? 0 : workspace - workspace_slack; }

inline std::byte* scratch_in(std::span<std::byte> workspace, index_t size) {
  if (size == 0) return nullptr;
  return workspace.data() + (-std::bit_cast<std::uintptr_t>(workspace.data()) & std::uintptr_t{workspace_slack});
}

}  // namespace axfold::detail::inline AXFOLD_ISA::plans
