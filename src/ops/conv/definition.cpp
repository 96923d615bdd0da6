// Convolution: the matmul engine on an image's windows, or a weighted pooling if each channel stands alone.
#include <algorithm>
#include <numeric>

#include "ops/common/cost.h"
#include "ops/conv/filter.h"
#include "ops/linear/balance.h"
#include "ops/linear/dense.h"
#include "ops/panes/panes.h"
#include "ops/pool/plan.h"
#include "ops/split_operand/contract.h"

namespace tilefuse::ops {
namespace {

using contract::windows::Axis;

/// A cache slot is then up to five tiles: wide enough to share the work of finding runs, and small enough to have many.
constexpr std::uint32_t kMostGroupFaces = 10;
/// Up to here a face of channels is mostly padding.
constexpr std::uint32_t kFewChannels = kFaceSide / 2;

Windows convolution_windows(const Use& use) {
    const Shape& weight = use.shape(1);
    use.check().that(weight.size() == 4, "the weight must have shape [outputs, C / groups, height, width], but has {}",
                     weight);
    Windows windows =
        windows_of(use, {weight[2], weight[3]}, use.counts("stride", 2), use.counts("dilation", 2), borders_of(use));
    windows.geometry.repeats_edge = use.text("padding_mode", {"zeros", "replicate"}) == "replicate" ? 1 : 0;
    return windows;
}

/// Whether the channels' windows are weighted one by one, and never multiplied by zeros.
bool is_depthwise(const Use& use) {
    const Shape& weight = use.shape(1);
    return use.count("groups") > 1 && weight[0] == use.count("groups") && weight[1] == 1 &&
           weight[2] * weight[3] <= kMostWeightedTaps && !use.has_operand(kResidualOperand);
}

/// The operands from here on, if any, are further channels of the input, as in a concatenation.
constexpr std::size_t kFirstFurtherPart = kResidualOperand + 1;

std::uint32_t channels_of(const Use& use) {
    std::vector<std::optional<Shape>> parts{use.shape(0)};
    for (std::size_t index = kFirstFurtherPart; use.has_operand(index); ++index) {
        parts.emplace_back(use.shape(index));
    }
    return shape_as("cat", use, parts, {{"dim", 1}})[1];
}

std::vector<Shape> convolved_shape(const Use& use) {
    const Windows windows = convolution_windows(use);
    const Shape& weight = use.shape(1);
    const std::uint32_t groups = use.count("groups");
    const std::uint32_t channels = channels_of(use);
    use.check().that(std::uint64_t{weight[1]} * groups == channels && weight[0] % groups == 0,
                     "a weight of shape {} does not go with {} channels in {} groups", weight, channels, groups);
    const Shape shape = output_shape(windows, weight[0]);
    check_dense(use, shape, weight[0],
                std::uint64_t{windows.geometry.taps()} * (is_depthwise(use) ? 1 : round_up(channels, kFaceSide)));
    return {shape};
}

/// By how many pixels an axis is folded into the channels. A window that steps over a few channels takes a copy for
/// each pixel and tap. Folded by its stride, it steps by one over full faces.
std::uint32_t fold_of(const Axis& axis) {
    const std::uint32_t stride = axis.output == 1 && axis.padding == 0 ? axis.kernel : axis.stride;
    return axis.dilation == 1 && stride <= axis.kernel ? stride : 1;
}

/// Returns the folded axis, and cuts or pads x along `dim` to whole folds.
Axis fold_axis(Lowering& lowering, Operand& x, std::uint32_t dim, const Axis& axis, Filter::Fold& fold) {
    fold.pixels = fold_of(axis);
    if (fold.pixels == 1) {
        return axis;
    }
    fold.lead = round_up(axis.padding, fold.pixels) - axis.padding;
    Axis folded{.output = axis.output,
                .kernel = ceil_div(fold.lead + axis.kernel, fold.pixels),
                .stride = 1,
                .dilation = 1,
                .padding = ceil_div(axis.padding, fold.pixels)};
    const std::int64_t reached = std::int64_t{axis.output} - 1 + folded.kernel - folded.padding;
    folded.input = static_cast<std::uint32_t>(std::clamp<std::int64_t>(reached, 1, ceil_div(axis.input, fold.pixels)));
    x = lowering.with_margin(x, dim, folded.input * fold.pixels);
    return folded;
}

void fold_into_channels(Lowering& lowering, Operand& x, contract::windows::Geometry& geometry, Filter& filter) {
    // The axis along which the image's elements are neighbours goes innermost, so that they are copied in runs.
    const std::uint32_t innermost = lowering.storage_of(x) ? lowering.arrangement_of(x).order.back() : 1;
    geometry.down = fold_axis(lowering, x, 2, geometry.down, filter.down);
    geometry.across = fold_axis(lowering, x, 3, geometry.across, filter.across);
    // The host fills up the last face with zeros for nothing, where each core would have to clear it.
    const std::uint32_t folded = filter.down.pixels * filter.across.pixels;
    if (!lowering.storage_of(x) && kFaceSide % folded == 0) {
        x = lowering.with_margin(x, 1, round_up(x.shape()[1], kFaceSide / folded));
    }
    const std::uint32_t channels = x.shape()[1];
    const auto [height, width] = std::pair(geometry.down.input, geometry.across.input);
    const Operand cut =
        x.reshaped({geometry.images, channels, height, filter.down.pixels, width, filter.across.pixels});
    const Axes inner = innermost == 3 ? Axes{1, 3, 5} : innermost == 2 ? Axes{1, 5, 3} : Axes{3, 5, 1};
    Shape steps(cut.rank(), 1);
    steps[inner[1]] = cut.shape()[inner[2]];
    steps[inner[0]] = cut.shape()[inner[1]] * steps[inner[1]];
    std::tie(filter.channel_step, filter.down.step, filter.across.step) = std::tie(steps[1], steps[3], steps[5]);
    x = lowering.permute(cut, {0, inner[0], inner[1], inner[2], 2, 4})
            .reshaped({geometry.images, filter.down.pixels * filter.across.pixels * channels, height, width});
}

/// A bundle is the fewest groups whose inputs and outputs both fill whole tiles. Each is a product of its own, so only
/// the zeros within it are multiplied. Leaves the windows as they are if that cannot be done or saves nothing.
void bundle_groups(Windows& windows, const Filter& filter) {
    const std::uint32_t inputs = filter.weight.shape()[1];
    const std::uint32_t outputs = filter.weight.shape()[0];
    const std::uint32_t groups = kTileSide / std::gcd(kTileSide, std::gcd(inputs, outputs / filter.groups));
    // Panes zero the rest of their last tile, so there a last bundle of one tile may be short.
    const bool is_one_tile = groups * std::max(inputs, outputs / filter.groups) == kTileSide;
    if (windows.are_panes && (filter.groups % groups == 0 || is_one_tile)) {
        windows.bundles = ceil_div(filter.groups, groups);
        windows.geometry.group_faces /= windows.bundles;
    }
    if (windows.are_panes || filter.groups % groups != 0 || filter.groups == groups) {
        return;
    }
    Windows bundled = windows;
    bundled.bundles = filter.groups / groups;
    for (std::uint32_t& faces = bundled.geometry.group_faces; groups * inputs / kFaceSide % faces != 0;) {
        faces -= 2;
    }
    // A plain product of pixels copies nothing.
    const double added = bundled.tile_cycles().in_turn() - (windows.are_pixels() ? 0 : windows.tile_cycles().in_turn());
    const std::uint32_t skipped_tiles = (outputs - outputs / bundled.bundles) / kTileSide;
    windows = added < skipped_tiles * cost::tile_product(MathFidelity::HiFi2) ? bundled : windows;
}

/// A kernel of one tap is a plain product once its pixels have been picked, which all of a core's processors can do.
void pick_pixels(Lowering& lowering, Operand& x, contract::windows::Geometry& geometry) {
    for (const auto& [dim, axis] : {std::pair(2U, &geometry.down), std::pair(3U, &geometry.across)}) {
        std::vector<std::int64_t> kept(axis->output);
        for (std::uint32_t index = 0; index < axis->output; ++index) {
            kept[index] = std::int64_t{index} * axis->stride;
        }
        x = lowering.select(x, dim, kept);
        axis->input = axis->output;
        axis->stride = 1;
    }
}

/// Panes read the parts of a concatenation where they lie, if each starts a tile. Any others are joined first.
std::vector<Operand> parts_of(Lowering& lowering, Operands operands, const Use& use, bool may_be_panes) {
    std::vector<Operand> parts{*operands[0]};
    for (std::size_t index = kFirstFurtherPart; use.has_operand(index); ++index) {
        may_be_panes = may_be_panes && parts.back().shape()[1] % kTileSide == 0;
        parts.push_back(*operands[index]);
    }
    if (parts.size() == 1 || (may_be_panes && use.count("groups") == 1 && parts.size() <= contract::split::kMaxParts)) {
        return parts;
    }
    return {lower_as("cat", lowering, {parts.begin(), parts.end()}, {{"dim", 1}})};
}

std::vector<Operand> lower_convolution(Lowering& lowering, Operands operands, const Use& use) {
    Windows windows = convolution_windows(use);
    Filter filter{weight_of(lowering, *operands[1], use), use.count("groups")};
    const bool is_bf16 = lowering.arithmetic().activations == DataFormat::Float16_b;
    std::vector<Operand> parts = parts_of(lowering, operands, use, is_bf16 && suits_panes(windows.geometry));
    Operand& x = parts.front();
    if (is_depthwise(use) && !(is_bf16 && suits_panes(windows.geometry))) {
        const auto& bias = operands[kBiasOperand];
        return {add_pooling(
            lowering, x,
            {"conv2d", contract::pool::Reduction::WeightedSum, windows,
             tap_weights(filter.weight, bias ? std::optional(weight_of(lowering, *bias, use)) : std::nullopt),
             use.find<Formula>("epilogue")})};
    }
    const Arrangement pixels = Arrangement::pixels();
    balance(lowering, use.check(), x, pixels, filter.weight, filter.groups);
    contract::windows::Geometry& geometry = windows.geometry;
    // Folding is free only where the image has yet to be laid out.
    if (x.shape()[1] <= kFewChannels && geometry.repeats_edge == 0 &&
        !lowering.find_columns(lowering.permute(x, pixels.order), pixels.stored_shape(x.shape()))) {
        fold_into_channels(lowering, x, geometry, filter);
    }
    const auto stays_inside = [](const Axis& axis) {
        return axis.padding == 0 && axis.position(axis.output - 1, 0) < std::int64_t{axis.input};
    };
    if (geometry.taps() == 1 && geometry.across.stride > 1 && stays_inside(geometry.down) &&
        stays_inside(geometry.across) && lowering.storage_of(x)) {
        pick_pixels(lowering, x, geometry);
    }
    const std::uint32_t channels = parts.size() > 1 ? channels_of(use) : x.shape()[1];
    geometry.row_tiles = ceil_div(channels, kTileSide);
    std::vector<Dense::Part> images;
    for (const Operand& part : parts) {
        // The filter has zeros for the channels that widening adds, and the cores need not clear them.
        const Stored image = lowering.place(part, pixels);
        images.push_back({windows.are_pixels() ? image : lowering.widened(image)});
    }
    geometry.tail_columns = images.back().x.spec.columns() % kFaceSide != 0 ? channels % kTileSide : 0;
    geometry.faces = ceil_div(channels, kFaceSide);
    geometry.group_faces = round_up(ceil_div(geometry.faces, ceil_div(geometry.faces, kMostGroupFaces)), 2U);
    // Windows of a few channels take long to make but few products, which pays if there are many outputs.
    constexpr std::uint32_t kManyOutputs = 128;
    const std::uint32_t outputs = filter.weight.shape().front();
    windows.are_panes =
        is_bf16 && suits_panes(geometry) && (channels > kFewChannels || outputs < kManyOutputs || filter.groups > 1);
    if (windows.are_panes) {
        geometry.faces = geometry.group_faces = 2 * geometry.row_tiles;
        // A pair takes one more copy for each line, and has to save so many products.
        constexpr std::uint32_t kLeastSaved = 6;
        windows.pairs_rows =
            channels <= kFaceSide && filter.groups == 1 &&
            geometry.down.kernel / 2 * geometry.across.kernel * ceil_div(outputs, kTileSide) >= kLeastSaved;
    }
    bundle_groups(windows, filter);
    const bool is_linear = windows.are_pixels() && windows.bundles == 1;
    const std::uint32_t k_tiles = windows.pairs_rows ? windows.pane_taps() : geometry.k_tiles() / windows.bundles;
    const Dense dense{"conv2d",
                      images,
                      is_linear ? std::nullopt : std::optional(windows),
                      filter.matrix(windows, is_linear ? channels : k_tiles * kTileSide),
                      convolved_shape(use).front(),
                      pixels};
    return {add_dense(lowering, dense, operands, use)};
}

}  // namespace

std::vector<Definition> define_conv() {
    return {
        {{"conv2d",
          "Convolves `[N, C, H, W]` with a weight and a bias on the host. `padding` may also be top, left, bottom and "
          "right, and `padding_mode` is zeros or replicate.",
          with_dense_parameters({{"stride", Kind::Integers, 1},
                                 {"padding", Kind::Integers, 0},
                                 {"dilation", Kind::Integers, 1},
                                 {"groups", Kind::Integer, 1},
                                 {"padding_mode", Kind::Text, "zeros", Access::Keyword},
                                 {"parts", Kind::Tensors, kOptional, Access::GraphOnly}}),
          {{"3x3", {{2, 40, 9, 11}, {48, 40, 3, 3}, {48}}, {{"padding", 1}}},
           {"strided-edge",
            {{1, 160, 9, 11}, {70, 160, 3, 3}},
            {{"stride", 2}, {"padding", 2}, {"dilation", 2}, {"padding_mode", "replicate"}}},
           {"stem", {{1, 3, 21, 22}, {32, 3, 7, 7}, {32}}, {{"stride", 2}, {"padding", 3}}},
           {"grouped", {{1, 512, 5, 7}, {512, 16, 3, 3}, {512}}, {{"padding", 1}, {"groups", 32}}},
           {"depthwise", {{1, 40, 9, 11}, {40, 1, 7, 5}, {40}}, {{"padding", 2}, {"groups", 40}}},
           {"fp32", {{1, 24, 9, 11}, {40, 24, 3, 3}, {40}}, {{"padding", 1}}, {}, DataFormat::Float32}}},
         convolved_shape,
         lower_convolution}};
}

}  // namespace tilefuse::ops
