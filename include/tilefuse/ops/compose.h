// Formulas made of the catalogue's element-wise operations. `call("elementwise", tensors, {{"formula", formula}})` runs
// one as a single program, in fp32, and gives the result the format of the first tensor.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "tilefuse/ops/catalogue.h"

namespace tilefuse::ops {

/// The call's tensor with that index. Nothing if a program takes fewer tensors.
std::optional<Formula> formula_of_tensor(std::uint32_t index);

Formula formula_of_number(double value);

/// An element-wise operation on the results of other formulas. Nothing if that is too much for one program.
/// Throws InvalidInput for a name, an option or a number of arguments that is wrong.
std::optional<Formula> compose(std::string_view name, const std::vector<Formula>& arguments,
                               const Options& options = {});

}  // namespace tilefuse::ops
