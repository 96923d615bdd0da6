// Turns operations on logical tensors into a sequence of programs on tiled ones. Layouts follow the data: an operation
// asks for the arrangement that it needs, and a program rearranges the elements only if they do not lie so already.
#pragma once

#include <map>
#include <set>
#include <utility>
#include <variant>

#include "ops/lowering/sequence.h"
#include "tilefuse/ops/array.h"
#include "tilefuse/ops/split_operand.h"

namespace tilefuse::ops {

using Axes = std::vector<std::uint32_t>;

/// A logical tensor.
struct Operand {
    std::uint32_t source = 0;  ///< the lowering's number for what it views
    View view;

    const Shape& shape() const { return view.shape; }
    std::uint32_t rank() const { return static_cast<std::uint32_t>(view.shape.size()); }
    /// Of as many elements.
    Operand reshaped(Shape shape) const;
};

/// How a logical tensor's axes make a stack of tiled matrices: in `order`, those before `first_row` count matrices,
/// and those from `first_column` on are columns.
struct Arrangement {
    Axes order;
    std::uint32_t first_row = 0;
    std::uint32_t first_column = 0;

    /// As ttnn has it: the last two axes are rows and columns.
    static Arrangement natural(std::uint32_t rank);
    /// `[N, C, H, W]` as one matrix of pixels by channels.
    static Arrangement pixels() { return {{0, 2, 3, 1}, 0, 3}; }

    /// Of the tiled tensor that holds one of that logical shape.
    Shape stored_shape(const Shape& shape) const;
    bool operator==(const Arrangement&) const = default;
};

struct Arithmetic {
    DataFormat activations = DataFormat::Float16_b;
    Precision weights = Precision::Bf16;
};

class Lowering {
public:
    Lowering(Target target, Arithmetic arithmetic) : target_(target), arithmetic_(arithmetic) {}

    const Target& target() const { return target_; }
    const Arithmetic& arithmetic() const { return arithmetic_; }
    void set_arithmetic(const Arithmetic& arithmetic) { arithmetic_ = arithmetic; }
    Sequence& sequence() { return sequence_; }

    /// While it lives, results and new constants have another format.
    class Making {
    public:
        Making(Lowering& lowering, DataFormat format)
            : format_(lowering.arithmetic_.activations), before_(std::exchange(format_, format)) {}
        Making(const Making&) = delete;
        Making& operator=(const Making&) = delete;
        ~Making() { format_ = before_; }

    private:
        DataFormat& format_;
        DataFormat before_;
    };

    // Operands.

    Operand constant(Array values);
    /// The sequence's input `number`, which the host will store in whichever order of its axes a program reads.
    Operand host_input(std::uint32_t number, const Shape& shape);
    /// One that is on the device already.
    Operand device_input(std::uint32_t number, const TensorSpec& spec);
    /// What a step has made.
    Operand result(const Stored& stored, const Shape& shape, const Arrangement& arrangement);
    Operand result(const Stored& stored);

    DataFormat format_of(const Operand& x) const { return sources_[x.source].format; }
    /// For one that is still on the host: the same, to be stored in another format.
    Operand in_format(const Operand& x, DataFormat format);
    /// Its values, if it is a constant.
    std::optional<Array> values_of(const Operand& x) const;
    /// Its source, if that is on the device.
    std::optional<Stored> storage_of(const Operand& x) const;

    // Views. Each is free, unless an earlier reshape has cut across axes that were transposed.

    Operand permute(const Operand& x, const Axes& order);
    /// The positions `indices` along an axis. A negative one gives `fill`.
    Operand select(const Operand& x, std::uint32_t axis, std::span<const std::int64_t> indices, float fill = 0);
    /// `count` positions from `first` on.
    Operand narrow(const Operand& x, std::uint32_t axis, std::uint32_t first, std::uint32_t count);
    /// Cuts an axis to `size`, or fills it up with zeros, for a program that works in whole blocks. An input that is
    /// still on the host will be stored so, as it is with the padding of its tiles.
    Operand with_margin(const Operand& x, std::uint32_t axis, std::uint32_t size);
    /// Broadcasts as NumPy does.
    Operand expand(const Operand& x, const Shape& shape);

    // Placing.

    /// The arrangement in which x lies, or which is closest to that.
    Arrangement arrangement_of(const Operand& x) const;
    /// A plain one for a new tensor of `shape`, with its axes in the order of x's.
    Arrangement arrangement_like(const Operand& x, const Shape& shape) const;
    /// The closest one whose columns are just `axis`.
    Arrangement rows_along(const Operand& x, std::uint32_t axis) const;

    Stored place(const Operand& x, const Arrangement& arrangement);
    Stored place(const Operand& x) { return place(x, Arrangement::natural(x.rank())); }
    /// With a program, even if x lies so already.
    Stored copy(const Operand& x, const Arrangement& arrangement);
    /// One tensor from several of one shape, of which at most one is present at each position.
    Stored overlay(const std::vector<Operand>& parts, const Arrangement& arrangement);

    /// If x, seen as matrices of `shape`, is a range of the columns of a stored tensor: that tensor and the first one.
    std::optional<std::pair<Stored, std::uint32_t>> find_columns(const Operand& x, const Shape& shape) const;

    // Steps.

    TensorSpec activation(Shape shape) const { return {std::move(shape), arithmetic_.activations}; }
    Stored upload(const TensorSpec& spec, std::function<Tensor(Backend&)> upload);
    /// With zeros in its padding.
    Stored upload(const TensorSpec& spec, const Array& values);
    /// Words that a kernel reads, in whole pages.
    Stored upload_table(std::span<const std::byte> bytes, std::uint32_t page_bytes);
    /// The same from pages of any lengths, which are filled up with zeros to one that DRAM can read.
    Stored upload_table(const std::vector<std::vector<std::byte>>& pages);
    std::vector<Stored> add_step(std::vector<Stored> inputs, const Sequence::Specs& outputs, Sequence::Planner planner);
    /// Notes that the packer has written a step's output, which in bf16 then holds no NaN.
    Stored computed(const Stored& stored) {
        computed_.insert(stored.tensor);
        return stored;
    }
    bool is_computed(const Stored& stored) const { return computed_.contains(stored.tensor); }
    /// Notes that the last step's output has small finite numbers in the padding of its columns.
    void allow_widening(const Stored& stored) { widenable_.emplace(stored.tensor, sequence_.steps.size() - 1); }
    /// Such a tensor with its last face of columns filled up, which its step then answers for. Any other as it is.
    Stored widened(Stored stored);
    /// For a step that `name`, its input and its result's spec say all about. It is added only once.
    Stored add_shared_step(std::string_view name, const Stored& input, const TensorSpec& output,
                           Sequence::Planner planner);
    /// For a program of one input whose results lie as ttnn would have them, all in one memory.
    using PlainPlanner =
        std::function<SharedPlan(const TensorSpec& input, const MemoryConfig& memory, const Target& target)>;
    std::vector<Operand> add_plain_step(const Stored& input, const Sequence::Specs& outputs,
                                        const PlainPlanner& planner);

private:
    struct HostInput {
        std::uint32_t number;
        Shape shape;
        std::vector<View> margins = {};  ///< from the caller's array to `shape`
    };
    struct Placed {
        Shape shape;
        View view;
        Stored stored;
    };
    struct Source {
        std::variant<Array, HostInput, Stored> origin;
        DataFormat format;
        std::vector<Placed> placements = {};
    };

    Operand add_source(std::variant<Array, HostInput, Stored> origin, const Shape& shape);
    Stored add_tensor(Sequence::Entry entry);
    /// x with one factor for each of `extents`, by way of a copy if need be.
    Operand regrouped(const Operand& x, const Shape& extents);
    /// x as a view of something on the device.
    Operand on_device(const Operand& x);
    Stored place_anew(const Operand& x, const Shape& shape);
    /// Each part is in the order of the result, whose stored shape is `shape`.
    Stored gather(const std::vector<Operand>& parts, const Shape& shape);

    Target target_;
    Arithmetic arithmetic_;
    Sequence sequence_;
    std::vector<Source> sources_;
    std::set<std::uint32_t> computed_;
    std::map<std::uint32_t, std::size_t> widenable_;                     // from tensors to their steps
    std::multimap<std::string, std::size_t, std::less<>> shared_steps_;  // their places in the sequence
};

}  // namespace tilefuse::ops
