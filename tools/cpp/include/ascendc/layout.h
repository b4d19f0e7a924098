// AscendC::Std, layouts and TensorTrait.
#pragma once
#include <tuple>

#include "types.h"

namespace AscendC {
namespace Std {

using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_pointer, std::add_pointer_t;
using std::add_lvalue_reference, std::add_lvalue_reference_t, std::add_rvalue_reference, std::add_rvalue_reference_t;
using std::add_volatile, std::add_volatile_t, std::conditional, std::conditional_t, std::decay, std::decay_t;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type, std::enable_if, std::enable_if_t;
using std::declval, std::forward, std::move, std::index_sequence, std::make_index_sequence;
using std::forward_as_tuple, std::get, std::make_tuple, std::tie, std::tuple, std::tuple_element, std::tuple_size;
using std::is_array, std::is_array_v, std::is_base_of, std::is_base_of_v, std::is_const, std::is_const_v;
using std::is_convertible, std::is_convertible_v, std::is_integral, std::is_integral_v, std::is_pointer;
using std::is_pointer_v, std::is_reference, std::is_reference_v, std::is_same, std::is_same_v, std::is_void;
using std::is_void_v, std::remove_const, std::remove_const_t, std::remove_cv, std::remove_cv_t, std::remove_cvref_t;
using std::remove_pointer, std::remove_pointer_t, std::remove_reference, std::remove_reference_t;
using std::remove_volatile, std::remove_volatile_t, std::tuple_size_v;
using ::max, ::min;

template <size_t N>
using Int = integral_constant<size_t, N>;
template <class T>
constexpr bool is_floating_point_v = std::is_floating_point_v<T> || is_same_v<remove_cv_t<T>, half>;
template <class T>
using is_floating_point = bool_constant<is_floating_point_v<T>>;
template <class T>
constexpr bool is_tuple_v = false;
template <class... T>
constexpr bool is_tuple_v<tuple<T...>> = true;
template <class T>
using is_tuple = bool_constant<is_tuple_v<T>>;

template <class T>
T abs(T x)
{
    return x < 0 ? T(-x) : x;
}

template <class T>
T sqrt(T x)
{
    return T(__builtin_sqrt(double(x)));
}

constexpr auto ceil_div(auto a, auto b) { return (a + b - 1) / b; }
constexpr auto ceil_division(auto a, auto b) { return ceil_div(a, b); }
constexpr auto ceil_align(auto a, auto b) { return ceil_div(a, b) * b; }

}  // namespace Std

template <class... T>
using Shape = Std::tuple<T...>;
template <class... T>
using Stride = Std::tuple<T...>;
template <class... T>
using Coord = Std::tuple<T...>;

constexpr auto MakeShape(const auto&... sizes) { return Std::make_tuple(sizes...); }
constexpr auto MakeStride(const auto&... strides) { return Std::make_tuple(strides...); }
constexpr auto MakeCoord(const auto&... places) { return Std::make_tuple(places...); }

namespace emu {

template <class S>
constexpr size_t volume(const S& shape)
{
    if constexpr (Std::is_tuple_v<S>)
        return std::apply([](auto&... part) { return (size_t(1) * ... * volume(part)); }, shape);
    else return shape;
}

template <class S>
constexpr auto dimensions(const S&)
{
    return std::make_index_sequence<std::tuple_size_v<S>>{};
}

}  // namespace emu

// A number in place of a tuple of coordinates counts through those dimensions, the first one fastest.
template <class C, class S, class D>
constexpr size_t Crd2Idx(const C& coord, const S& shape, const D& stride)
{
    using std::get;
    if constexpr (!Std::is_tuple_v<S>) {
        return coord * stride;
    } else {
        return [&]<size_t... I>(std::index_sequence<I...>) {
            if constexpr (Std::is_tuple_v<C>) {
                return (size_t(0) + ... + Crd2Idx(get<I>(coord), get<I>(shape), get<I>(stride)));
            } else {
                size_t rest = coord, index = 0;
                ((index += Crd2Idx(I + 1 < sizeof...(I) ? rest % emu::volume(get<I>(shape)) : rest, get<I>(shape),
                                   get<I>(stride)),
                  rest /= emu::volume(get<I>(shape))),
                 ...);
                return index;
            }
        }(emu::dimensions(shape));
    }
}

template <class S, class D>
struct Layout {
    constexpr Layout(const S& shape = {}, const D& stride = {}) : shape(shape), stride(stride) {}
    constexpr const Layout& layout() const { return *this; }
    constexpr const S& GetShape() const { return shape; }
    constexpr const D& GetStride() const { return stride; }
    constexpr size_t GetSize() const { return emu::volume(shape); }
    constexpr size_t operator()(const auto& coord) const { return Crd2Idx(coord, shape, stride); }

private:
    S shape;
    D stride;
};

template <class S, class D>
constexpr Layout<S, D> MakeLayout(const S& shape, const D& stride)
{
    return {shape, stride};
}

template <class S, class D>
constexpr size_t Crd2Idx(const auto& coord, const Layout<S, D>& layout)
{
    return layout(coord);
}

template <class T, TPosition POSITION = TPosition::GM, class L = Layout<Shape<>, Stride<>>>
struct TensorTrait {
    using LiteType = T;
    using LiteLayoutType = L;
    static constexpr TPosition tPos = POSITION;

    constexpr TensorTrait(const L& layout = {}) : layout(layout) {}
    constexpr const L& GetLayout() const { return layout; }
    constexpr L& GetLayout() { return layout; }
    void SetLayout(const L& next) { layout = next; }

private:
    L layout;
};

template <class T, TPosition POSITION, class L>
constexpr TensorTrait<T, POSITION, L> MakeTensorTrait(const L& layout)
{
    return {layout};
}

template <class T>
struct is_layout : std::false_type {};
template <class S, class D>
struct is_layout<Layout<S, D>> : std::true_type {};
template <class T>
constexpr bool is_layout_v = is_layout<std::remove_cv_t<T>>::value;

template <class T>
struct is_tensorTrait : std::false_type {
    using Element = T;
};
template <class T, TPosition POSITION, class L>
struct is_tensorTrait<TensorTrait<T, POSITION, L>> : std::true_type {
    using Element = T;
};
template <class T>
constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;

// The element type of a LocalTensor<T> or GlobalTensor<T>.
template <class T>
using PrimT = typename is_tensorTrait<T>::Element;

}  // namespace AscendC
