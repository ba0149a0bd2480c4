// AscendC::Std, which is the standard library's own names.
#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "common.h"

namespace AscendC {

template <class T, class... Supported>
constexpr bool SupportType() {
  return (__is_same(T, Supported) || ...);
}

template <bool condition, class IfTrue, class IfFalse>
using Conditional = std::conditional<condition, IfTrue, IfFalse>;

namespace Std {

// NOLINTBEGIN(misc-unused-using-decls)
#define PEMSIM_TEST(name) using std::name, std::name##_v;
#define PEMSIM_TRANSFORM(name) using std::name, std::name##_t;
// clang-format off
PEMSIM_TEST(is_array) PEMSIM_TEST(is_base_of) PEMSIM_TEST(is_const) PEMSIM_TEST(is_convertible)
PEMSIM_TEST(is_integral) PEMSIM_TEST(is_pointer) PEMSIM_TEST(is_reference) PEMSIM_TEST(is_same)
PEMSIM_TEST(is_void) PEMSIM_TEST(tuple_size)
PEMSIM_TRANSFORM(add_const) PEMSIM_TRANSFORM(add_cv) PEMSIM_TRANSFORM(add_lvalue_reference)
PEMSIM_TRANSFORM(add_pointer) PEMSIM_TRANSFORM(add_rvalue_reference) PEMSIM_TRANSFORM(add_volatile)
PEMSIM_TRANSFORM(conditional) PEMSIM_TRANSFORM(decay) PEMSIM_TRANSFORM(enable_if) PEMSIM_TRANSFORM(remove_const)
PEMSIM_TRANSFORM(remove_cv) PEMSIM_TRANSFORM(remove_pointer) PEMSIM_TRANSFORM(remove_reference)
PEMSIM_TRANSFORM(remove_volatile) PEMSIM_TRANSFORM(tuple_element)
#undef PEMSIM_TEST
#undef PEMSIM_TRANSFORM
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
// clang-format on
using ::max, ::min, ::abs, ::sqrt;
using std::declval, std::forward, std::move, std::swap;
using std::forward_as_tuple, std::get, std::make_tuple, std::tie, std::tuple;
using std::index_sequence, std::integer_sequence, std::make_index_sequence, std::make_integer_sequence;
// NOLINTEND(misc-unused-using-decls)

template <size_t value>
using Int = integral_constant<size_t, value>;

template <class T>
struct is_floating_point : bool_constant<__is_floating_point(T)> {};
template <class T>
constexpr bool is_floating_point_v = is_floating_point<T>::value;

template <class T>
struct is_tuple : false_type {};
template <class... Elements>
struct is_tuple<tuple<Elements...>> : true_type {};
template <class T>
constexpr bool is_tuple_v = is_tuple<T>::value;

template <class T, class... Others>
constexpr bool is_one_of_v = SupportType<T, Others...>();

}  // namespace Std
}  // namespace AscendC
