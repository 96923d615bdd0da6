// Findings, and the translation of C++ errors to the classes of tilefuse.errors.
#include <exception>

#include "bindings.h"
#include "pickling.h"
#include "text.h"
#include "tilefuse/core/error.h"
#include "tilefuse/timing/profiler.h"

namespace tilefuse::python {
namespace {

void set_error(const char* class_name, const nb::object& argument) {
    const nb::object error_class = nb::module_::import_("tilefuse.errors").attr(class_name);
    PyErr_SetObject(error_class.ptr(), error_class(argument).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const KernelFault& fault) {
        const bool is_limit = fault.finding().kind == timing::Profiler::kTooLong;
        set_error(is_limit ? "TooLongToProfile" : "KernelFault", nb::cast(fault.finding(), nb::rv_policy::copy));
    } catch (const InvalidInput& error) {
        set_error("InvalidInput", shown(error.what()));
    } catch (const Error& error) {
        set_error("Error", shown(error.what()));
    }
}

}  // namespace

void bind_errors(nb::module_& module) {
    nb::enum_<Severity>(module, "Severity").value("Error", Severity::Error).value("Note", Severity::Note);

    nb::class_<Location>(module, "Location", "A line of kernel source, and who ran it.")
        .def_prop_ro("file", shown(&Location::file))
        .def_ro("line", &Location::line, "0 when it is not known.")
        .def_ro("core", &Location::core)
        .def_ro("processor", &Location::processor)
        .def_prop_ro("label", shown(&Location::label));

    nb::class_<BufferState>(module, "BufferState", "A circular buffer when its launch ended.")
        .def_ro("index", &BufferState::index)
        .def_ro("format", &BufferState::format)
        .def_ro("address", &BufferState::address)
        .def_ro("page_bytes", &BufferState::page_bytes)
        .def_ro("pages", &BufferState::pages)
        .def_ro("held", &BufferState::held)
        .def_ro("pushed", &BufferState::pushed)
        .def_ro("popped", &BufferState::popped);

    nb::class_<Finding>(module, "Finding", "What a kernel did wrong. Its `str` quotes the source, as a compiler would.")
        .def_ro("kind", &Finding::kind)
        .def_ro("severity", &Finding::severity)
        .def_prop_ro("message", shown(&Finding::message))
        .def_ro("locations", &Finding::locations)
        .def_prop_ro("fix", shown(&Finding::fix))
        .def_prop_ro("program", shown(&Finding::program))
        .def_ro("core_count", &Finding::core_count)
        .def_ro("buffers", &Finding::buffers)
        .def_prop_ro("details", shown(&Finding::details))
        .def_rw("accepted", &Finding::accepted, "Where and why the user has accepted it; otherwise empty.")
        .def("__getstate__", &get_state<Finding>)
        .def("__setstate__", &set_state<Finding>)
        .def("__str__", [](const Finding& finding) { return shown(render(finding)); })
        .def("__repr__",
             [](const Finding& finding) { return shown("<" + finding.kind + ": " + finding.message + ">"); });

    nb::register_exception_translator(translate);
}

}  // namespace tilefuse::python
