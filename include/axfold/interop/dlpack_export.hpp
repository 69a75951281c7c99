// Hands memory over as a managed DLPack tensor, whose deleter frees it.
#pragma once

#include <axfold/interop/dlpack_types.hpp>
#include <axfold/runtime/tensor_desc.hpp>
#include <axfold/tensor/operand.hpp>

#include <memory>

namespace axfold::detail::inline AXFOLD_ISA::plans {

// The managed tensor with all that it points to.
template <class Owner>
struct exported {
  Owner owner;
  std::array<std::int64_t, max_rank> shape{}, strides{};
  DLManagedTensorVersioned managed{};
  DLManagedTensor legacy{};  // only one of the two is handed out

  // `self` must have come from new.
  static DLManagedTensorVersioned* publish(exported* self, const tensor_desc& desc, void* data) {
    std::copy(desc.extents().begin(), desc.extents().end(), self->shape.begin());
    std::copy(desc.strides().begin(), desc.strides().end(), self->strides.begin());
    self->managed = {
        .version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
        .manager_ctx = self,
        .deleter = [](DLManagedTensorVersioned* managed) { delete static_cast<exported*>(managed->manager_ctx); },
        .flags = 0,
        .dl_tensor = {.data = product(desc.extents()) > 0 ? data : nullptr,
                      .device = {kDLCPU, 0},
                      .ndim = desc.rank(),
                      .dtype = dlpack_type(desc.type()),
                      .shape = self->shape.data(),
                      .strides = self->strides.data(),
                      .byte_offset = 0},
    };
    return &self->managed;
  }

  static DLManagedTensor* as_legacy(DLManagedTensorVersioned* published) {
    auto* const self = static_cast<exported*>(published->manager_ctx);
    self->legacy = {.dl_tensor = published->dl_tensor, .manager_ctx = self, .deleter = [](DLManagedTensor* handed) {
                      delete static_cast<exported*>(handed->manager_ctx);
                    }};
    return &self->legacy;
  }
};

inline constexpr std::align_val_t dlpack_alignment{256};

struct dlpack_delete {
  void operator()(void* bytes) const { ::operator delete(bytes, dlpack_alignment); }
};

}  // namespace axfold::detail::inline AXFOLD_ISA::plans

namespace axfold::inline AXFOLD_ISA {

// Takes over a tensor, or any other operand that owns its storage. No element is copied.
template <operand X>
[[nodiscard]] DLManagedTensorVersioned* to_dlpack(X&& x) {
  static_assert(detail::dying_owner<X> && !std::is_const_v<X>,
                "axfold: to_dlpack takes over what owns its storage; pass std::move(tensor), or eval(x) for a copy");
  using holder = detail::plans::exported<std::remove_cvref_t<X>>;
  std::unique_ptr<holder> made(new holder{std::forward<X>(x)});
  const auto all = as_view(made->owner);
  const runtime::tensor_desc desc(runtime::dtype_of<typename decltype(all)::value_type>, all.extents(), all.strides());
  return holder::publish(made.release(), desc, all.data());
}

// The same as the struct without a version, for a consumer that takes no other.
template <operand X>
[[nodiscard]] DLManagedTensor* to_legacy_dlpack(X&& x) {
  return detail::plans::exported<std::remove_cvref_t<X>>::as_legacy(axfold::to_dlpack(std::forward<X>(x)));
}

}  // namespace axfold::inline AXFOLD_ISA

namespace axfold::runtime::inline AXFOLD_ISA {

// Zero-filled memory of this type and layout, such as plan.output(). Null if desc.check() or the allocation fails.
[[nodiscard]] inline DLManagedTensorVersioned* allocate_dlpack(const tensor_desc& desc) noexcept {
  if (!desc.check().ok()) return nullptr;
  const std::size_t size = desc.size_bytes();
  std::unique_ptr<void, detail::plans::dlpack_delete> memory(
      ::operator new(size, detail::plans::dlpack_alignment, std::nothrow));
  if (memory == nullptr) return nullptr;
  auto* const lowest = static_cast<std::byte*>(std::memset(memory.get(), 0, size));
  using holder = detail::plans::exported<decltype(memory)>;
  auto* const made = new (std::nothrow) holder{std::move(memory)};
  if (made == nullptr) return nullptr;
  DLManagedTensorVersioned* const managed = holder::publish(made, desc, lowest);
  // Under a negative stride, position 0 is not the lowest element.
  const index_t before = size > 0 ? -detail::addresses(detail::plans::erase(desc, nullptr), desc.extents()).first : 0;
  managed->dl_tensor.byte_offset = static_cast<std::uint64_t>(before);
  return managed;
}

}  // namespace axfold::runtime::inline AXFOLD_ISA
