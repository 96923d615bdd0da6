// Reading rows at positions that are known only at run time.
#include "ops/lowering/definition.h"

#include "ops/elementwise/plan.h"
#include "ops/resample/axis.h"

namespace tilefuse::ops {
namespace {

void check_positions(const Use& use, std::uint64_t positions) {
    use.check().that(positions <= kMostPositions, "it may look up among {} positions, but has {}", kMostPositions,
                     positions);
}

std::uint32_t looked_up_axis(const Use& use) { return use.axis(use.integer("dim"), use.shape(1).size()); }

std::vector<Shape> embedded_shape(const Use& use) {
    Shape shape = use.shape(1);
    const std::uint32_t axis = looked_up_axis(use);
    check_positions(use, shape[axis]);
    shape.insert(shape.erase(shape.begin() + axis), use.shape(0).begin(), use.shape(0).end());
    return {shape};
}

std::vector<Operand> lower_embedding(Lowering& lowering, Operands x, const Use& use) {
    const Along along(lowering.arrangement_of(*x[1]), x[1]->shape(), looked_up_axis(use));
    const auto count = static_cast<std::uint32_t>(element_count(x[0]->shape()));
    return {add_lookup(lowering, "embedding", *x[1], along, count, as_table(lowering, *x[0]))
                .reshaped(embedded_shape(use).front())};
}

Formula clamped(const Formula& x, double least, double most) {
    return term(Function::MinimumScalar, {term(Function::MaximumScalar, {x}, least)}, most);
}

Formula affine(const Formula& x, double factor, double addend) {
    return term(Function::AddScalar, {term(Function::MultiplyScalar, {x}, factor)}, addend);
}

/// From a coordinate of the grid to one in pixels, along a side of the image.
Formula pixel_coordinate(const Use& use, double side) {
    const std::string& padding = use.text("padding_mode", {"zeros", "border", "reflection"});
    const bool is_aligned = use.has("align_corners") && use.flag("align_corners");
    Formula x = operand(0);
    if (padding == "reflection") {
        // A triangle wave of period 4 that is x itself from -1 to 1.
        const Formula turns = term(Function::Round, {affine(x, 0.25, 0.25)});
        const Formula within = term(Function::Add, {x, affine(turns, -4, 1)});
        x = term(Function::AddScalar, {term(Function::Abs, {within})}, -1);
    }
    x = affine(x, (is_aligned ? side - 1 : side) / 2, (side - 1) / 2);
    x = padding == "zeros" ? x : clamped(x, 0, side - 1);
    return use.text("mode", {"bilinear", "nearest"}) == "nearest" ? term(Function::Round, {x}) : x;
}

std::vector<Shape> sampled_shape(const Use& use) {
    const Shape& image = use.shape(0);
    const Shape& grid = use.shape(1);
    use.check().that(
        image.size() == 4 && grid.size() == 4 && grid[0] == image[0] && grid[3] == 2,
        "the input and the grid must have shapes [N, C, H, W] and [N, height, width, 2], but have {} and {}", image,
        grid);
    check_positions(use, element_count(image) / image[1]);
    pixel_coordinate(use, 1);
    return {{image[0], image[1], grid[1], grid[2]}};
}

/// The tables of the four pixels round each point of the grid. The first of them is kept inside the image, and each is
/// weighted by its nearness, so points beyond the edge fade to zero by themselves.
std::pair<Operand, Operand> corner_tables(Lowering& lowering, const Operand& given, const Use& use) {
    const Lowering::Making exact(lowering, DataFormat::Float32);
    const Shape& image = use.shape(0);
    const auto evaluate = [&](const Formula& formula, const std::vector<Operand>& operands) {
        return add_elementwise(lowering, use.check(), formula, operands);
    };
    const Operand grid = converted(lowering, given, DataFormat::Float32);
    const std::uint32_t points = static_cast<std::uint32_t>(element_count(grid.shape())) / 2;
    Operand positions =
        as_table(lowering, lowering.constant({{points}, [=, images = image[0], pixels = image[2] * image[3]] {
                                                  Array::Values firsts(points);
                                                  for (std::uint32_t point = 0; point < points; ++point) {
                                                      const std::uint32_t own_image = point / (points / images);
                                                      firsts[point] = static_cast<float>(own_image * pixels);
                                                  }
                                                  return firsts;
                                              }}));
    std::optional<Operand> weights;
    for (const std::uint32_t part : {0, 1}) {
        const double side = image[3 - part];
        const Operand at =
            evaluate(pixel_coordinate(use, side), {as_table(lowering, lowering.narrow(grid, 3, part, 1))});
        // A side of one pixel has no second corner, so that is put too far away to count.
        const float second = side > 1 ? 1 : 0x1p100F;
        const Operand corners = lowering.constant(
            {{4, 1, 1}, part == 0 ? Array::Values{0, second, 0, second} : Array::Values{0, 0, second, second}});
        const Formula corner =
            term(Function::Add, {clamped(term(Function::Floor, {operand(0)}), 0, std::max(side - 2, 0.0)), operand(1)});
        const Formula distance = term(Function::Abs, {term(Function::Subtract, {corner, operand(0)})});
        const Formula nearness = term(Function::MaximumScalar, {affine(distance, -1, 1)}, 0);
        weights = weights ? evaluate(term(Function::Multiply, {nearness, operand(2)}), {at, corners, *weights})
                          : evaluate(nearness, {at, corners});
        const Formula offset = term(Function::MultiplyScalar, {corner}, part == 0 ? 1 : image[3]);
        positions = evaluate(term(Function::Add, {offset, operand(2)}), {at, corners, positions});
    }
    return {positions, *weights};
}

std::vector<Operand> lower_grid_sample(Lowering& lowering, Operands x, const Use& use) {
    const auto [positions, weights] = corner_tables(lowering, *x[1], use);
    const Shape shape = sampled_shape(use).front();
    const Arrangement pixels = Arrangement::pixels();
    const Operand image = lowering.result(lowering.place(*x[0], pixels));
    const Along along(Arrangement::natural(3), image.shape(), 1);
    const Operand rows =
        add_lookup(lowering, "grid_sample", image, along, shape[0] * shape[2] * shape[3], positions, weights);
    return {lowering.result(lowering.place(rows), shape, pixels)};
}

}  // namespace

std::vector<Definition> define_lookup() {
    return {
        {{"embedding",
          "The positions `input` along the axis `dim` of `weight`. They are whole numbers in a float tensor, and may "
          "count from the end. One outside the axis gives zeros.",
          {{"input"}, {"weight"}, {"dim", Kind::Integer, 0, Access::Keyword}},
          {{"bf16", {{2, 50}, {3, 70}}, {}, 1e-6}, {"packed", {{50, 32}, {3, 200}}, {}, 1e-6}}},
         embedded_shape,
         lower_embedding,
         {},
         Typing::Moves},
        {{"grid_sample",
          "As `grid_sample` of PyTorch, for `[N, C, H, W]` in the modes bilinear and nearest.",
          {{"input"},
           {"grid"},
           {"mode", Kind::Text, "bilinear"},
           {"padding_mode", Kind::Text, "zeros"},
           {"align_corners", Kind::Flag, kOptional}},
          {{"bf16", {{2, 40, 9, 11}, {2, 5, 7, 2}}, {}, 8e-3},
           {"fp32-reflection",
            {{1, 24, 9, 11}, {1, 5, 7, 2}},
            {{"padding_mode", "reflection"}},
            1e-5,
            DataFormat::Float32}}},
         sampled_shape,
         lower_grid_sample},
    };
}

}  // namespace tilefuse::ops
