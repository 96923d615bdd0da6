// Programs and their descriptors, as plain data. Reading a list gives a copy.
#include "tilefuse/core/program.h"

#include <nanobind/stl/variant.h>

#include <algorithm>

#include "bindings.h"
#include "text.h"

namespace tilefuse::python {
namespace {

template <class Item, class Convert>
auto converted(const std::vector<Item>& items, Convert convert) {
    std::vector<std::invoke_result_t<Convert, Item>> results;
    std::ranges::transform(items, std::back_inserter(results), convert);
    return results;
}

void bind_configs(nb::module_& module) {
    nb::enum_<DataMovementProcessor>(module, "DataMovementProcessor")
        .value("Riscv0", DataMovementProcessor::Riscv0)
        .value("Riscv1", DataMovementProcessor::Riscv1);
    nb::enum_<NocMode>(module, "NocMode").value("Dedicated", NocMode::Dedicated).value("Dynamic", NocMode::Dynamic);
    nb::enum_<UnpackToDestMode>(module, "UnpackToDestMode")
        .value("UnpackToDestFp32", UnpackToDestMode::UnpackToDestFp32)
        .value("Default", UnpackToDestMode::Default);

    nb::class_<DataMovementConfig>(module, "DataMovementConfig")
        .def(nb::init<DataMovementProcessor, std::uint32_t, NocMode>(), "processor"_a, "noc"_a,
             "noc_mode"_a = NocMode::Dedicated)
        .def_ro("processor", &DataMovementConfig::processor)
        .def_ro("noc", &DataMovementConfig::noc)
        .def_ro("noc_mode", &DataMovementConfig::noc_mode);
    module.attr("READER_CONFIG") = DataMovementConfig(kReaderConfig);
    module.attr("WRITER_CONFIG") = DataMovementConfig(kWriterConfig);

    nb::class_<ComputeConfig>(module, "ComputeConfig")
        .def(nb::init<>())
        .def_rw("math_fidelity", &ComputeConfig::math_fidelity)
        .def_rw("math_approx_mode", &ComputeConfig::math_approx_mode)
        .def_rw("fp32_dest_acc_en", &ComputeConfig::fp32_dest_acc_en)
        .def_rw("dst_full_sync_en", &ComputeConfig::dst_full_sync_en)
        .def_rw("bfp8_pack_precise", &ComputeConfig::bfp8_pack_precise)
        .def_rw("unpack_to_dest_mode", &ComputeConfig::unpack_to_dest_mode);
}

void bind_kernels(nb::module_& module) {
    nb::enum_<SourceType>(module, "SourceType")
        .value("FilePath", SourceType::FilePath)
        .value("SourceCode", SourceType::SourceCode);
    nb::enum_<OptLevel>(module, "OptLevel")
        .value("O1", OptLevel::O1)
        .value("O2", OptLevel::O2)
        .value("O3", OptLevel::O3)
        .value("O0", OptLevel::O0)
        .value("Os", OptLevel::Os)
        .value("Ofast", OptLevel::Ofast)
        .value("Oz", OptLevel::Oz);

    nb::class_<KernelDescriptor>(module, "KernelDescriptor")
        .def(nb::init<>())
        .def_prop_rw(
            "kernel_source", [](const KernelDescriptor& self) { return str_of(self.kernel_source); },
            [](KernelDescriptor& self, const nb::str& source) { self.kernel_source = bytes_of(source); })
        .def_rw("source_type", &KernelDescriptor::source_type)
        .def_rw("core_ranges", &KernelDescriptor::core_ranges)
        .def_rw("compile_time_args", &KernelDescriptor::compile_time_args)
        .def_rw("named_compile_time_args", &KernelDescriptor::named_compile_time_args)
        .def_rw("defines", &KernelDescriptor::defines)
        .def_rw("runtime_args", &KernelDescriptor::runtime_args)
        .def_rw("common_runtime_args", &KernelDescriptor::common_runtime_args)
        .def_rw("opt_level", &KernelDescriptor::opt_level)
        .def_rw("config", &KernelDescriptor::config)
        .def_prop_rw(
            "compiler_include_paths",
            [](const KernelDescriptor& self) { return converted(self.compiler_include_paths, str_of); },
            [](KernelDescriptor& self, const std::vector<nb::str>& paths) {
                self.compiler_include_paths = converted(paths, bytes_of);
            });
}

void bind_buffers(nb::module_& module) {
    nb::class_<TileDescriptor>(module, "TileDescriptor")
        .def(nb::init<std::uint32_t, std::uint32_t, bool>(), "height"_a, "width"_a, "transpose"_a = false)
        .def_ro("height", &TileDescriptor::height)
        .def_ro("width", &TileDescriptor::width)
        .def_ro("transpose", &TileDescriptor::transpose);

    nb::class_<CbFormatDescriptor>(module, "CbFormatDescriptor")
        .def(nb::init<std::uint32_t, DataFormat, std::uint32_t, std::optional<TileDescriptor>>(), "buffer_index"_a,
             "data_format"_a, "page_size"_a, "tile"_a = nb::none())
        .def_ro("buffer_index", &CbFormatDescriptor::buffer_index)
        .def_ro("data_format", &CbFormatDescriptor::data_format)
        .def_ro("page_size", &CbFormatDescriptor::page_size)
        .def_ro("tile", &CbFormatDescriptor::tile);

    nb::class_<CbDescriptor>(module, "CbDescriptor")
        .def(nb::init<std::uint32_t, CoreRangeSet, std::vector<CbFormatDescriptor>, std::optional<Tensor>,
                      std::uint32_t>(),
             "total_size"_a, "core_ranges"_a, "format_descriptors"_a, "tensor"_a = nb::none(), "address_offset"_a = 0)
        .def_ro("total_size", &CbDescriptor::total_size)
        .def_ro("core_ranges", &CbDescriptor::core_ranges)
        .def_ro("format_descriptors", &CbDescriptor::format_descriptors)
        .def_ro("tensor", &CbDescriptor::tensor)
        .def_ro("address_offset", &CbDescriptor::address_offset);
}

}  // namespace

void bind_program(nb::module_& module) {
    bind_configs(module);
    bind_kernels(module);
    bind_buffers(module);

    nb::class_<SemaphoreDescriptor>(module, "SemaphoreDescriptor")
        .def(nb::init<std::uint32_t, CoreRangeSet, std::uint32_t>(), "id"_a, "core_ranges"_a, "initial_value"_a = 0)
        .def_ro("id", &SemaphoreDescriptor::id)
        .def_ro("core_ranges", &SemaphoreDescriptor::core_ranges)
        .def_ro("initial_value", &SemaphoreDescriptor::initial_value);

    nb::class_<Program>(module, "Program", "One launch. Mirrors ttnn's ProgramDescriptor.")
        .def(nb::init<>())
        .def_rw("kernels", &Program::kernels)
        .def_rw("semaphores", &Program::semaphores)
        .def_rw("cbs", &Program::cbs)
        .def_rw("least_calls", &Program::least_calls)
        .def_rw("custom_program_hash", &Program::custom_program_hash)
        .def_prop_rw(
            "name", [](const Program& program) { return shown(name_of(program)); },
            [](Program& program, std::string name) { program.name = std::move(name); });

    module.def("ttnn_cache_key", &ttnn_cache_key, "program"_a, "Equal for programs that ttnn's own key takes for one.");
    module.def("validate", &validate, "program"_a, "board"_a, "l1_limit"_a,
               "Raises KernelFault unless the board can run the program with its buffers below `l1_limit`.");
}

}  // namespace tilefuse::python
