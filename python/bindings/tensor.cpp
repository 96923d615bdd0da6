// Formats, tensor specs, and the conversion between arrays and pages.
#include <nanobind/operators.h>

#include <span>

#include "bindings.h"
#include "tilefuse/core/error.h"
#include "tilefuse/core/host_tensor.h"
#include "tilefuse/core/page_map.h"

namespace tilefuse::python {
namespace {

void bind_enums(nb::module_& module) {
    nb::enum_<DataFormat>(module, "DataFormat")
        .value("Float32", DataFormat::Float32)
        .value("Float16_b", DataFormat::Float16_b)
        .value("Bfp8_b", DataFormat::Bfp8_b)
        .value("Bfp4_b", DataFormat::Bfp4_b)
        .value("Int32", DataFormat::Int32)
        .value("UInt16", DataFormat::UInt16)
        .value("UInt32", DataFormat::UInt32)
        .value("UInt8", DataFormat::UInt8);
    nb::enum_<MathFidelity>(module, "MathFidelity")
        .value("LoFi", MathFidelity::LoFi)
        .value("HiFi2", MathFidelity::HiFi2)
        .value("HiFi3", MathFidelity::HiFi3)
        .value("HiFi4", MathFidelity::HiFi4);
    nb::enum_<Layout>(module, "Layout").value("RowMajor", Layout::RowMajor).value("Tile", Layout::Tile);
    nb::enum_<BufferType>(module, "BufferType").value("Dram", BufferType::Dram).value("L1", BufferType::L1);
    nb::enum_<MemoryLayout>(module, "MemoryLayout")
        .value("Interleaved", MemoryLayout::Interleaved)
        .value("HeightSharded", MemoryLayout::HeightSharded)
        .value("WidthSharded", MemoryLayout::WidthSharded)
        .value("BlockSharded", MemoryLayout::BlockSharded);
    nb::enum_<ShardOrientation>(module, "ShardOrientation")
        .value("RowMajor", ShardOrientation::RowMajor)
        .value("ColumnMajor", ShardOrientation::ColumnMajor);
}

void bind_specs(nb::module_& module) {
    nb::class_<ShardSpec>(module, "ShardSpec")
        .def(nb::init<CoreRangeSet, std::array<std::uint32_t, 2>, ShardOrientation>(), "grid"_a, "shape"_a,
             "orientation"_a = ShardOrientation::RowMajor)
        .def_ro("grid", &ShardSpec::grid)
        .def_ro("shape", &ShardSpec::shape)
        .def_ro("orientation", &ShardSpec::orientation);

    nb::class_<MemoryConfig>(module, "MemoryConfig")
        .def(nb::init<BufferType, MemoryLayout, std::optional<ShardSpec>>(), "buffer_type"_a = BufferType::Dram,
             "memory_layout"_a = MemoryLayout::Interleaved, "shard"_a = nb::none())
        .def_ro("buffer_type", &MemoryConfig::buffer_type)
        .def_ro("memory_layout", &MemoryConfig::memory_layout)
        .def_ro("shard", &MemoryConfig::shard)
        .def("is_sharded", &MemoryConfig::is_sharded);

    nb::class_<TensorSpec>(module, "TensorSpec", "What a tensor is, apart from its contents.")
        .def(nb::init<Shape, DataFormat, Layout, MemoryConfig, std::uint32_t>(), "shape"_a,
             "format"_a = DataFormat::Float16_b, "layout"_a = Layout::Tile, "memory"_a.sig("...") = kDram,
             "tile_rows"_a = kTileSide)
        .def_ro("shape", &TensorSpec::shape)
        .def_ro("format", &TensorSpec::format)
        .def_ro("layout", &TensorSpec::layout)
        .def_ro("memory", &TensorSpec::memory)
        .def_ro("tile_rows", &TensorSpec::tile_rows)
        .def("validate", &TensorSpec::validate, "board"_a)
        .def("padded_shape", &TensorSpec::padded_shape)
        .def("page_count", &TensorSpec::page_count)
        .def("page_bytes", &TensorSpec::page_bytes)
        .def("aligned_page_bytes", &TensorSpec::aligned_page_bytes)
        .def("packed_bytes", &TensorSpec::packed_bytes)
        // NOLINTNEXTLINE(misc-redundant-expression)
        .def(nb::self == nb::self, nb::sig("def __eq__(self, other: object, /) -> bool"))
        .def("__repr__", [](const TensorSpec& spec) { return to_string(spec); });

    nb::class_<PageMap>(module, "PageMap", "Where each page of a tensor lies.")
        .def(nb::init<const TensorSpec&, const Board&>(), "spec"_a, "board"_a)
        .def("bank_bytes", &PageMap::bank_bytes)
        .def(
            "place_of",
            [](const PageMap& self, std::uint32_t page) {
                const PagePlace place = self.place_of(page);
                return std::pair(place.bank, place.offset);
            },
            "page"_a, "Its bank, and its offset from the tensor's address.")
        .def("accessor_args", &PageMap::accessor_args);
}

/// Calls `visit` with a value of the format's element type on the host.
template <class Visitor>
auto with_host_type(DataFormat format, Visitor visit) {
    switch (format) {
        case DataFormat::Int32:
            return visit(std::int32_t{});
        case DataFormat::UInt32:
            return visit(std::uint32_t{});
        case DataFormat::UInt16:
            return visit(std::uint16_t{});
        case DataFormat::UInt8:
            return visit(std::uint8_t{});
        default:
            return visit(float{});
    }
}

nb::ndarray<nb::numpy, std::uint8_t> array_to_pages(const TensorSpec& spec, const DenseArray<nb::ro>& values,
                                                    nb::handle pad_value) {
    return with_host_type(spec.format, [&]<class T>(T) {
        if (values.dtype() != nb::dtype<T>() || values.size() != spec.element_count()) {
            throw InvalidInput("to_pages: the array's size or element type does not fit " + to_string(spec));
        }
        const std::span<const T> elements(static_cast<const T*>(values.data()), values.size());
        return to_numpy<std::uint8_t>(to_pages<T>(spec, elements, nb::cast<std::optional<T>>(pad_value)),
                                      {spec.packed_bytes()});
    });
}

nb::object pages_to_array(const TensorSpec& spec, const DenseArray<const std::uint8_t>& pages) {
    if (pages.size() != spec.packed_bytes()) {
        throw InvalidInput("from_pages: " + std::to_string(pages.size()) + " bytes do not fit " + to_string(spec));
    }
    return with_host_type(spec.format, [&]<class T>(T) {
        std::vector<T> values(spec.element_count());
        from_pages<T>(spec, std::as_bytes(std::span(pages.data(), pages.size())), values);
        return nb::cast(to_numpy<T>(std::move(values), {spec.shape.begin(), spec.shape.end()}));
    });
}

}  // namespace

void bind_tensor(nb::module_& module) {
    bind_enums(module);
    bind_specs(module);
    module.def("tile_bytes", &tile_bytes, "format"_a, "rows"_a = kTileSide);
    module.def("element_bits", &element_bits, "format"_a);
    module.def("to_pages", &array_to_pages, "spec"_a, "values"_a, "pad_value"_a = nb::none(),
               nb::sig("def to_pages(spec: TensorSpec, values: numpy.typing.NDArray[typing.Any], "
                       "pad_value: float | None = None) -> numpy.typing.NDArray[numpy.uint8]"),
               "The pages of float32 values, or of an integer format's own type. Padding is poison if not given.");
    module.def("from_pages", &pages_to_array, "spec"_a, "pages"_a,
               nb::sig("def from_pages(spec: TensorSpec, pages: numpy.typing.NDArray[numpy.uint8]) "
                       "-> numpy.typing.NDArray[typing.Any]"),
               "The exact values that pages hold, without the padding.");
}

}  // namespace tilefuse::python
