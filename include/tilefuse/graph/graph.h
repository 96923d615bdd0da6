// A network as operations of the catalogue on typed tensors of fixed shapes.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tilefuse/ops/catalogue.h"

namespace tilefuse::graph {

/// On the device all are floats, and a truth value is 0 or 1. Integers are fp32 at any precision, and so are exact up
/// to 2^24.
enum class ElementType : std::uint8_t { Float, Bool, Integer };

/// A tensor of one graph.
struct Value {
    std::uint32_t id = 0;
    auto operator<=>(const Value&) const = default;
};

class Editor;

/// Every call checks what it is given and infers the results' shapes and types. It throws InvalidInput, and leaves the
/// graph as it was, if they do not go together or are past a limit.
class Graph {
public:
    static constexpr std::uint32_t kMaxNodes = 200'000;
    static constexpr std::uint32_t kMaxRank = 12;
    static constexpr std::uint64_t kMaxElements = std::uint64_t{1} << 30;  ///< of one value

    Graph();
    Graph(Graph&&) noexcept;
    Graph& operator=(Graph&&) noexcept;
    ~Graph();

    /// One that the host gives, dense and row-major.
    Value input(const std::string& name, const Shape& shape, ElementType type = ElementType::Float);
    /// The same, for integers from 0 to 255. An RGB image that a convolution reads then reaches the device as bytes.
    Value byte_input(const std::string& name, const Shape& shape);
    /// One that a caller has on the device, such as the uint8 rows of an image.
    Value device_input(const std::string& name, const TensorSpec& spec);
    Value constant(ops::Array values, ElementType type = ElementType::Float);

    /// `origin` is the caller's name for the node. Each program lists the origins that it stands for.
    std::vector<Value> add(const std::string& operation, const std::vector<std::optional<Value>>& operands,
                           const ops::Options& options = {}, const std::string& origin = {});
    /// The same numbers, as floats.
    Value as_float(Value value, const std::string& origin = {});
    /// Floats are cut towards zero.
    Value as_integer(Value value, const std::string& origin = {});

    /// Names a value for `RunOptions::watch`.
    void label(Value value, const std::string& name);
    void output(const std::string& name, Value value);

    const Shape& shape(Value value) const;
    ElementType type(Value value) const;

private:
    friend class Network;
    Editor& editor() const;
    Value cast(Value value, ElementType wanted, const std::string& origin);

    std::unique_ptr<Editor> editor_;
};

}  // namespace tilefuse::graph
