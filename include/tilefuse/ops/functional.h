// The operations that are named as in PyTorch, with their arguments in its order:
//
//     const Tensor y = ops::conv2d(x, weight, bias, {2, 1}, 1);  // stride and padding
//     const Tensor z = ops::max_pool2d(ops::relu(y), 2);
//
// `{}` leaves an argument out. `ops::call` also takes the arguments that Python takes by keyword only.
#pragma once

#include "tilefuse/ops/catalogue.h"

namespace tilefuse::ops {

/// An operand or an option. A number serves as either.
struct Positional {
    Positional() = default;
    Positional(const Tensor& tensor) : operand(tensor) {}
    Positional(const Array& array) : operand(array) {}
    Positional(std::initializer_list<double> numbers) : option(numbers) {}
    template <class T, class = std::enable_if_t<std::is_constructible_v<Option, T>>>
    Positional(const T& value) : option(value) {}

    Argument operand;
    Option option;
};

/// Deals the arguments out to the operation's parameters, and returns its first result.
Tensor call_in_order(std::string_view name, std::initializer_list<Positional> arguments);

// clang-format off
#define TILEFUSE_NAMES(F)                                                                                              \
    F(conv2d) F(avg_pool2d) F(max_pool2d) F(interpolate) F(matmul) F(sum) F(mean) F(amax)                              \
    F(conv1d) F(avg_pool1d) F(max_pool1d) F(conv_transpose1d) F(conv_transpose2d)                                      \
    F(amin) F(argmax) F(argmin) F(cumsum) F(log_softmax) F(embedding) F(grid_sample) F(index_reduce)                   \
    F(acos) F(acosh) F(asin) F(asinh) F(atan) F(atanh) F(cosh) F(sinh) F(tan) F(round) F(trunc)                        \
    F(expand) F(index_select) F(pad) F(permute) F(reshape)                                                             \
    F(add) F(sub) F(mul) F(div) F(pow) F(maximum) F(minimum) F(eq) F(ge) F(gt) F(le) F(lt) F(where) F(logical_not)     \
    F(abs) F(ceil) F(clamp) F(cos) F(erf) F(exp) F(floor) F(isnan) F(log) F(neg) F(reciprocal) F(sign) F(sin) F(sqrt)  \
    F(elu) F(gelu) F(glu) F(hardsigmoid) F(hardswish) F(leaky_relu) F(relu) F(sigmoid) F(silu) F(softplus) F(tanh)
// clang-format on

#define TILEFUSE_FUNCTION(name)                                                                      \
    inline Tensor name(const Tensor& input, const Positional& a = {}, const Positional& b = {},      \
                       const Positional& c = {}, const Positional& d = {}, const Positional& e = {}, \
                       const Positional& f = {}, const Positional& g = {}) {                         \
        return call_in_order(#name, {input, a, b, c, d, e, f, g});                                   \
    }
TILEFUSE_NAMES(TILEFUSE_FUNCTION)
#undef TILEFUSE_FUNCTION
#undef TILEFUSE_NAMES

inline Tensor cat(const std::vector<Tensor>& tensors, std::int64_t dim = 0) {
    return call("cat", {tensors.begin(), tensors.end()}, {{"dim", dim}}).front();
}

}  // namespace tilefuse::ops
