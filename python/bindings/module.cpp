// The extension's entry point. CMake lists the areas from the names of this folder's files.
#include "areas.h"
#include "bindings.h"

#define TILEFUSE_DECLARE_AREA(name) void bind_##name(nb::module_& module);
#define TILEFUSE_BIND_AREA(name) tilefuse::python::bind_##name(module);

namespace tilefuse::python {
TILEFUSE_AREAS(TILEFUSE_DECLARE_AREA)
}  // namespace tilefuse::python

NB_MODULE(_core, module) {  // NOLINT
    // Scripts end with devices and tensors still open, which is no fault of theirs.
    nanobind::set_leak_warnings(false);
    module.doc() = "The public C++ API of tilefuse, under its C++ names.";
    TILEFUSE_AREAS(TILEFUSE_BIND_AREA)
}
