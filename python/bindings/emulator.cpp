// The emulator, and the observer through which Python follows its launches.
#include "tilefuse/emulator/emulator.h"

#include <nanobind/stl/function.h>

#include <algorithm>
#include <functional>

#include "bindings.h"
#include "text.h"
#include "tilefuse/check/checker.h"
#include "tilefuse/emulator/compile_commands.h"
#include "tilefuse/emulator/kernel_probe.h"
#include "tilefuse/emulator/observer.h"
#include "tilefuse/emulator/release.h"

namespace tilefuse::python {
namespace {

using emulator::Emulator;
using emulator::Observer;

/// Tells a callback of each launch that has ended or was refused.
class LaunchListener : public Observer {
public:
    using Callback = std::function<void(const nb::str& name, const std::optional<Finding>& fault, bool started)>;
    explicit LaunchListener(Callback callback) : callback_(std::move(callback)) {}

    bool wants_events() const override { return false; }
    void launch_ended(const emulator::LaunchInfo& launch, emulator::LaunchOutcome& outcome) override {
        tell(launch.program, outcome.fault, /*started=*/true);
    }
    void launch_refused(const Program& program, const Finding& finding) override {
        tell(program, finding, /*started=*/false);
    }

private:
    void tell(const Program& program, const std::optional<Finding>& fault, bool started) const {
        const nb::gil_scoped_acquire gil;
        callback_(shown(name_of(program)), fault, started);
    }

    Callback callback_;
};

/// Through `sys.stdout`, so that kernels' lines keep their place among the script's.
void print_line(std::string_view line) {
    const nb::gil_scoped_acquire gil;
    nb::print(shown(line));
}

std::shared_ptr<Emulator> create(const Board& board, std::uint32_t threads, std::string simd_target,
                                 bool skip_tile_arithmetic, std::uint64_t spin_limit, const nb::str& upstream_root,
                                 const nb::str& ttnn_release) {
    emulator::Options options;
    options.board = board;
    options.threads = threads;
    options.simd_target = std::move(simd_target);
    options.skip_tile_arithmetic = skip_tile_arithmetic;
    options.spin_limit = spin_limit;
    options.upstream_root = bytes_of(upstream_root);
    options.ttnn_release = bytes_of(ttnn_release);
    options.print = print_line;
    options.poll = raise_if_interrupted;
    return Emulator::create(std::move(options));
}

std::vector<std::pair<nb::str, std::vector<nb::str>>> take_commands(emulator::CompileCommands& observer) {
    std::vector<std::pair<nb::str, std::vector<nb::str>>> commands;
    for (const auto& [file, arguments] : observer.take()) {
        commands.emplace_back(str_of(file), std::vector<nb::str>());
        std::ranges::transform(arguments, std::back_inserter(commands.back().second), str_of);
    }
    return commands;
}

void bind_release(nb::module_& module) {
    using emulator::Release;
    nb::enum_<Release::Source>(module, "ReleaseSource")
        .value("default", Release::Source::Default)
        .value("option", Release::Source::Option)
        .value("wheel", Release::Source::Wheel)
        .value("headers", Release::Source::Headers);
    nb::class_<Release>(module, "Release", "The release of ttnn whose behaviour the emulator follows.")
        .def_ro("version", &Release::version)
        .def_ro("source", &Release::source)
        .def_ro("followed", &Release::followed)
        .def_prop_ro("warning", shown(&Release::warning));
    module.def(
        "find_release",
        [](const nb::str& chosen, const nb::str& root) {
            return emulator::find_release(bytes_of(chosen), bytes_of(root));
        },
        "chosen"_a, "upstream_root"_a);
    module.attr("NEWEST_RELEASE") = emulator::kNewestRelease;
}

}  // namespace

void bind_emulator(nb::module_& module) {
    bind_release(module);
    const nb::class_<Observer> observer(module, "Observer", "Follows an emulator's launches.");
    nb::class_<LaunchListener, Observer>(module, "LaunchListener", "Calls `callback(name, fault, started)` per launch.")
        .def(nb::init<LaunchListener::Callback>(), "callback"_a);

    nb::class_<check::Checker>(module, "Checker", "Finds races, protocol faults and never-written data.")
        .def(nb::init<>())
        .def("new_observer", &check::Checker::new_observer, "For one emulator.")
        .def("take_findings", &check::Checker::take_findings, "The findings since the last call.");

    nb::class_<Emulator, Backend>(module, "Emulator", "An emulated board.")
        .def_static("create", &create, nb::kw_only(), "board"_a.sig("...") = default_board(), "threads"_a = 0,
                    "simd_target"_a = "", "skip_tile_arithmetic"_a = false,
                    "spin_limit"_a = emulator::Options().spin_limit, "upstream_root"_a = "", "ttnn_release"_a = "")
        .def(
            "precompile", [](Emulator& self, const std::vector<Program>& programs) { self.precompile(programs); },
            "programs"_a, ReleaseGil())
        .def_prop_ro("skips_tile_arithmetic", &Emulator::skips_tile_arithmetic)
        .def("close", &Emulator::close)
        .def("attach", &Emulator::attach, "observer"_a, ReleaseGil())
        .def("detach", &Emulator::detach, "observer"_a, ReleaseGil());

    nb::class_<emulator::CompileCommands, Observer>(module, "CompileCommands",
                                                    "How each launched kernel file compiles.")
        .def(
            "__init__",
            [](emulator::CompileCommands* self, const Board& board, const nb::str& upstream_root) {
                new (self) emulator::CompileCommands(board, bytes_of(upstream_root));
            },
            "board"_a, "upstream_root"_a)
        .def("take", &take_commands, "Each new file, with its compiler's arguments.");

    nb::class_<emulator::ProbeResult>(module, "ProbeResult")
        .def_ro("compiles", &emulator::ProbeResult::compiles)
        .def_prop_ro("diagnostics", shown(&emulator::ProbeResult::diagnostics))
        .def_ro("unsupported", &emulator::ProbeResult::unsupported);
    nb::class_<emulator::KernelProbe>(module, "KernelProbe", "Compiles a kernel and names what it calls in vain.")
        .def(nb::init<const Board&, const std::string&, const std::string&>(), "board"_a, "upstream_root"_a,
             "ttnn_release"_a = "")
        .def("probe", &emulator::KernelProbe::probe, "kernel"_a, "program"_a, ReleaseGil());

    module.def(
        "simd_targets", [] { return emulator::simd_targets(); },
        "The host's instruction sets for tile arithmetic, best first.");
}

}  // namespace tilefuse::python
