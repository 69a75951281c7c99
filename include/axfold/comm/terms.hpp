// Ops, policies and types as the terms of a statement. Their names are the same under GCC and Clang, and for every
// instruction set, since the ranks of a contribution need not share a build.
#pragma once

#include <axfold/algo/common/binding.hpp>
#include <axfold/comm/statement.hpp>

namespace axfold::detail::comm::inline AXFOLD_ISA {

template <class T>
consteval label element_name() {
  using type = canonical_t<T>;
  constexpr std::string_view integers[2][4] = {{"uint8", "uint16", "uint32", "uint64"},
                                               {"int8", "int16", "int32", "int64"}};
  if constexpr (integer<type>)
    return label(integers[std::is_signed_v<type>][std::countr_zero(sizeof(type))]);
  else if constexpr (complex_number<type>)
    return label(sizeof(type) == 8 ? "complex<float>" : "complex<double>");
  else if constexpr (half_float<type>)
    return label(std::same_as<type, float16> ? "float16" : "bfloat16");
  else if constexpr (std::floating_point<type>)
    return label(sizeof(type) == 4 ? "float" : "double");
  else
    return label("bool");
}

// The compiler's name for an op, without the library's namespaces: "many<min, max>".
template <class Op>
consteval auto spell_op() {
  std::string_view rest = __PRETTY_FUNCTION__;
  rest.remove_prefix(rest.find("Op = ") + 5);
  rest.remove_suffix(1);
  std::array<char, sizeof(__PRETTY_FUNCTION__)> name{};
  for (char* next = name.data(); !rest.empty(); rest.remove_prefix(1)) {
    for (const std::string_view scope : {"axfold::op::", AXFOLD_QUOTE(AXFOLD_ISA) "::"}) {
      if (rest.starts_with(scope)) rest.remove_prefix(scope.size());
    }
    *next++ = rest.front();
  }
  return name;
}

template <class Op>
inline constexpr auto op_spelling = spell_op<Op>();

template <class Op>
inline constexpr label op_name{op_spelling<Op>.data()};

template <class T>
concept plain_number = std::is_arithmetic_v<T> || std::same_as<T, parameter>;

template <std::size_t>
struct number_field {
  template <plain_number T>
  operator T() const;
};

// Whether Op is a plain struct of exactly that many members, which a number can initialise.
template <class Op, std::size_t... I>
consteval bool holds_numbers(std::index_sequence<I...> /*members*/) {
  return std::is_aggregate_v<Op> && std::is_standard_layout_v<Op> && sizeof...(I) <= 6 &&
         requires { Op{{number_field<I>{}}...}; } && !requires { Op{{number_field<I>{}}..., {}}; };
}

template <class Op>
concept struct_of_numbers =
    !std::is_empty_v<Op> && std::is_aggregate_v<Op> && holds_numbers<Op>(std::make_index_sequence<field_count<Op>()>{});

template <class Op>
using op_bytes = std::array<unsigned char, sizeof(Op)>;

// No constant can be cast to a type that holds an address, and a byte of padding is no constant.
template <class Op, std::size_t I>
concept byte_of_value = requires {
  typename std::integral_constant<int, std::bit_cast<op_bytes<Op>>(std::bit_cast<Op>(op_bytes<Op>{}))[I]>;
};

template <class Op, std::size_t... I>
std::uint64_t hash_of_values(const Op& op, std::index_sequence<I...> /*bytes*/) {
  const auto all = std::bit_cast<op_bytes<Op>>(op);
  const char values[] = {static_cast<char>(byte_of_value<Op, I> ? all[I] : 0)...};
  return label({values, sizeof values}).hash;
}

// Takes an op or a member of one. Padding is not compared, nor are addresses, which differ from rank to rank.
template <class T>
void add_parameters(statement& terms, const T& part) {
  constexpr std::size_t largest = 256;  // Each byte takes time to compile.
  if constexpr (plain_number<T>) {
    terms.add("op parameter", +part);
  } else if constexpr (std::ranges::input_range<const T>) {
    for (const auto& each : part) add_parameters(terms, each);
  } else if constexpr (struct_of_numbers<T>) {
    [&]<std::size_t... I>(std::index_sequence<I...> /*members*/) {
      (add_parameters(terms, field<I>(part)), ...);
    }(std::make_index_sequence<field_count<T>()>{});
  } else if constexpr (!std::is_empty_v<T> && std::is_trivially_copyable_v<T> && sizeof(T) <= largest) {
    terms.add("op parameters of hash", hash_of_values(part, std::make_index_sequence<sizeof(T)>{}));
  }
}

template <class... Ops>
void add_parameters(statement& terms, const std::tuple<Ops...>& ops) {
  std::apply([&](const auto&... op) { (add_parameters(terms, op), ...); }, ops);
}

// What a call computes from elements of which type.
template <class Binding>
class op_terms;

template <class Op, class Element, class... Options>
class op_terms<binding<Op, Element, Options...>> {
  using bound = binding<Op, Element, Options...>;

 public:
  explicit op_terms(const Options&... options) : parameters_(bound::op::from(options...)) {
    if constexpr (bound::has_if_empty) {
      if_empty_ = to_array(convert<std::complex<double>>(splat<1>(bound::empty_result(options...))))[0];
    }
  }

  void describe(statement& terms) const {
    static constexpr label nan(one_of<nan::omit_t, Options...> ? "nan::omit" : "nan::propagate");
    static constexpr label index(!bound::with_positions             ? "no_index"
                                 : one_of<with_index_t, Options...> ? "with_index"
                                                                    : "index_only");
    static constexpr label sums(bound::policy::compensated ? "compensated" : "not compensated");
    static constexpr label empty(bound::has_if_empty ? "if_empty" : "no if_empty");
    terms.add("op", op_name<Op>);
    add_parameters(terms, parameters_);
    terms.add("element type", element_name<Element>());
    terms.add("working type", element_name<computed_t<typename bound::work>>());
    for (const label& policy : {nan, index, sums, empty}) terms.add("policy", policy);
    if constexpr (bound::has_if_empty) {
      for (const double part : {if_empty_.real(), if_empty_.imag()}) terms.add("if_empty", part);
    }
  }

 private:
  parameters_t<Op> parameters_;
  std::complex<double> if_empty_;
};

}  // namespace axfold::detail::comm::inline AXFOLD_ISA
