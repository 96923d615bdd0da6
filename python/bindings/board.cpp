// Cores, boards and chip facts.
#include "tilefuse/core/board.h"

#include <nanobind/operators.h>

#include "bindings.h"
#include "tilefuse/core/error.h"
#include "tilefuse/core/resources.h"

namespace tilefuse::python {

void bind_board(nb::module_& module) {
    nb::class_<CoreCoord>(module, "CoreCoord", "A position, or the size of a grid.")
        .def(nb::init<std::uint32_t, std::uint32_t>(), "x"_a, "y"_a)
        .def_ro("x", &CoreCoord::x)
        .def_ro("y", &CoreCoord::y)
        // NOLINTNEXTLINE(misc-redundant-expression)
        .def(nb::self == nb::self, nb::sig("def __eq__(self, other: object, /) -> bool"))
        .def("__hash__", [](CoreCoord core) { return (std::uint64_t{core.y} << 32) | core.x; })
        .def("__repr__", [](CoreCoord core) { return to_string(core); });

    nb::class_<CoreRange>(module, "CoreRange", "A rectangle of cores, both corners included.")
        .def(nb::init<CoreCoord, CoreCoord>(), "start"_a, "end"_a)
        .def_ro("start", &CoreRange::start)
        .def_ro("end", &CoreRange::end);

    nb::class_<Board>(module, "Board", "One kind of Blackhole card.")
        .def_ro("name", &Board::name)
        .def_ro("grid", &Board::grid)
        .def_ro("dram_banks", &Board::dram_banks)
        .def_ro("l1_user_base", &Board::l1_user_base)
        .def_ro("clock_hz", &Board::clock_hz)
        .def(
            "cropped",
            [](Board board, CoreCoord grid) {
                if (!board.contains({grid.x - 1, grid.y - 1}) || grid.x * grid.y < board.dram_banks) {
                    throw InvalidInput("a cropped grid lies inside the board's, and has a core for each DRAM bank");
                }
                board.grid = grid;
                return board;
            },
            "grid"_a, "The same board with fewer cores, on which small inputs already give each core much to do.")
        .def("contains", &Board::contains, "core"_a)
        .def("core_at_noc", &Board::core_at_noc, "position"_a)
        .def_static("noc_position", &Board::noc_position, "core"_a)
        .def_static("dram_noc_position", &Board::dram_noc_position, "bank"_a, "noc"_a);

    module.def(
        "boards", [] { return std::vector<Board>(boards().begin(), boards().end()); }, "The default comes first.");
    module.def("board_named", &board_named, "name"_a);
    module.def("suggest_board", &suggest_board, "core"_a,
               "Advice that names the smallest board with that core, if any.");
    module.def("default_board", &default_board);
    module.def("resource_path", &resource_path, "relative"_a, "The path of a shipped kernel or kernel header.");

    module.attr("L1_BYTES") = chip::kL1Bytes;
    module.attr("PROGRAM_BYTES") = chip::kProgramBytes;
    module.attr("L1_ALIGNMENT") = chip::kL1Alignment;
    module.attr("DRAM_ALIGNMENT") = chip::kDramAlignment;
}

}  // namespace tilefuse::python
