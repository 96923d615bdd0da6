// The timing model and what it reports. Resources and causes come as their names.
#include <nanobind/stl/function.h>

#include <algorithm>

#include "bindings.h"
#include "pickling.h"
#include "text.h"
#include "tilefuse/core/board_timing.h"
#include "tilefuse/timing/perfetto.h"
#include "tilefuse/timing/profiler.h"
#include "tilefuse/timing/roofline.h"

namespace tilefuse::python {
namespace {

using namespace timing;

void bind_roofline(nb::module_& module) {
    nb::class_<Work>(module, "Work", "Work that no schedule can avoid, summed over the chip.")
        .def(nb::init<std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t, std::uint64_t>(), nb::kw_only(),
             "dram_read_bytes"_a = 0, "dram_write_bytes"_a = 0, "transfers"_a = 0, "matrix_cycles"_a = 0,
             "sfpu_cycles"_a = 0)
        .def_ro("dram_read_bytes", &Work::dram_read_bytes)
        .def_ro("dram_write_bytes", &Work::dram_write_bytes)
        .def_ro("transfers", &Work::transfers)
        .def_ro("matrix_cycles", &Work::matrix_cycles)
        .def_ro("sfpu_cycles", &Work::sfpu_cycles);

    nb::class_<Roofline>(module, "Roofline", "The cycles that each resource needs if the whole board shares the work.")
        .def_ro("dram_cycles", &Roofline::dram_cycles)
        .def_ro("issue_cycles", &Roofline::issue_cycles)
        .def_ro("matrix_cycles", &Roofline::matrix_cycles)
        .def_ro("sfpu_cycles", &Roofline::sfpu_cycles)
        .def_prop_ro("cycles", &Roofline::cycles)
        .def_prop_ro("bound", [](const Roofline& self) { return name_of(self.bound()); });
    module.def("roofline", &roofline, "work"_a, "board"_a);

    nb::enum_<chip::SfpuMode>(module, "SfpuMode")
        .value("Bf16", chip::SfpuMode::Bf16)
        .value("Fp32", chip::SfpuMode::Fp32)
        .value("Approximate", chip::SfpuMode::Approximate);
    module.def("sfpu_tile_cycles", &chip::sfpu_tile_cycles, "function"_a, "mode"_a, "Modelled, for one tile.");
    module.attr("PRODUCT_PHASE_CYCLES") = chip::kProductPhaseCycles;
    module.attr("TORUS") = CoreCoord(chip::kTorus);
    module.def("dram_position", &chip::dram_position, "bank"_a, "port"_a, "Physical, as NoC 0 counts.");
}

void bind_details(nb::module_& module) {
    nb::class_<Stall>(module, "Stall")
        .def_ro("location", &Stall::location)
        .def_prop_ro("cause", [](const Stall& self) { return name_of(self.cause); })
        .def_prop_ro("waits_for_thread", [](const Stall& self) { return waits_for_thread(self.cause); })
        .def_ro("cycles", &Stall::cycles, "Mean over the cores that run the kernel.");

    nb::class_<LikelyCause>(module, "LikelyCause", "Why a program takes as long as it does.")
        .def_ro("kind", &LikelyCause::kind)
        .def_ro("message", &LikelyCause::message)
        .def_ro("advice", &LikelyCause::advice)
        .def_ro("location", &LikelyCause::location, "The thread that sets the pace, and the line that costs it most.")
        .def_ro("cycles", &LikelyCause::cycles, "That the thread does not spend waiting for others.");

    nb::class_<ThreadExtent>(module, "ThreadExtent", "From one processor's first start on any core to its last end.")
        .def_ro("ran", &ThreadExtent::ran)
        .def_ro("start", &ThreadExtent::start)
        .def_ro("end", &ThreadExtent::end);

    nb::class_<ZoneTime>(module, "ZoneTime")
        .def_prop_ro("name", shown(&ZoneTime::name))
        .def_ro("count", &ZoneTime::count)
        .def_ro("total_cycles", &ZoneTime::total_cycles)
        .def_ro("longest_cycles", &ZoneTime::longest_cycles);

    nb::class_<CoreProfile>(module, "CoreProfile")
        .def_ro("core", &CoreProfile::core)
        .def_ro("position", &CoreProfile::position)
        .def_ro("cycles", &CoreProfile::cycles)
        .def_prop_ro("busy_cycles", [](const CoreProfile& self) {
            nb::typed<nb::dict, nb::str, int> busy;
            for (std::size_t unit = 0; unit < kCoreResourceCount; ++unit) {
                busy[nb::cast(name_of(static_cast<Resource>(unit)))] = self.busy_cycles[unit];
            }
            return busy;
        });

    nb::class_<Span>(module, "Span", "A stretch of one processor's time.")
        .def_ro("start", &Span::start)
        .def_ro("cycles", &Span::cycles)
        .def_ro("label", &Span::label, "Index into the profile's `labels`.")
        .def_ro("core", &Span::core, "Counted row by row.")
        .def_prop_ro("thread", [](const Span& self) { return name_of(self.thread); });

    nb::class_<LinkProfile>(module, "LinkProfile")
        .def_ro("noc", &LinkProfile::noc)
        .def_ro("start", &LinkProfile::from)
        .def_ro("end", &LinkProfile::to)
        .def_ro("busy_cycles", &LinkProfile::busy_cycles);
}

}  // namespace

void bind_timing(nb::module_& module) {
    bind_roofline(module);
    bind_details(module);

    nb::class_<ProgramProfile>(module, "ProgramProfile", "One launch's modelled time.")
        .def("__getstate__", &get_state<ProgramProfile>)
        .def("__setstate__", &set_state<ProgramProfile>)
        .def_prop_ro("name", shown(&ProgramProfile::name))
        .def_ro("cycles", &ProgramProfile::cycles, "From the first kernel's start to the last one's end.")
        .def_ro("launch_cycles", &ProgramProfile::launch_cycles, "The gap before it.")
        .def_ro("work", &ProgramProfile::work)
        .def_ro("noc_bytes", &ProgramProfile::noc_bytes)
        .def_ro("roofline", &ProgramProfile::roofline)
        .def_ro("matrix_utilisation", &ProgramProfile::matrix_utilisation)
        .def_ro("guessed_routines", &ProgramProfile::guessed_routines, "SFPU functions whose cost is not known.")
        .def_prop_ro("limit", [](const ProgramProfile& self) { return name_of(self.limit); })
        .def_ro("limit_utilisation", &ProgramProfile::limit_utilisation)
        .def_ro("cause", &ProgramProfile::cause)
        .def_ro("threads", &ProgramProfile::threads, "BRISC, NCRISC, unpack, math and pack.")
        .def_ro("stalls", &ProgramProfile::stalls)
        .def_ro("zones", &ProgramProfile::zones)
        .def_ro("cores", &ProgramProfile::cores)
        .def_ro("links", &ProgramProfile::links)
        .def_ro("dram_busy_cycles", &ProgramProfile::dram_busy_cycles)
        .def_ro("spans", &ProgramProfile::spans)
        .def_prop_ro("labels", [](const ProgramProfile& self) {
            std::vector<nb::str> labels;
            std::ranges::transform(self.labels, std::back_inserter(labels),
                                   [](const std::string& label) { return shown(label); });
            return labels;
        });

    nb::class_<Profiler, emulator::Observer>(module, "Profiler", "Models the time of each launch on a card.")
        .def(nb::init<std::size_t, std::size_t>(), "timeline_spans"_a = 0, "step_limit"_a = Profiler::kStepLimit)
        .def("take", &Profiler::take, "The profiles made since the last call.");

    module.def(
        "write_perfetto_trace",
        [](const std::vector<const ProgramProfile*>& programs, const Board& board,
           const std::function<nb::object(nb::bytes)>& write) {
            write_perfetto_trace(programs, board,
                                 [&](std::string_view text) { write(nb::bytes(text.data(), text.size())); });
        },
        "programs"_a, "board"_a, "write"_a);
}

}  // namespace tilefuse::python
