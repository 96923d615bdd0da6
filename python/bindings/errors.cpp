// Findings, and the translation of C++ errors to the classes of tilefuse.errors.
#include <exception>

#include "bindings.h"
#include "tilefuse/core/error.h"

namespace tilefuse::python {
namespace {

/// Messages quote users' paths and source lines, which need not be UTF-8.
nb::str decode(std::string_view text) {
    return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

template <class Owner>
auto text_of(std::string Owner::*field) {
    return [field](const Owner& owner) { return decode(owner.*field); };
}

void set_error(const char* class_name, const nb::object& argument) {
    const nb::object error_class = nb::module_::import_("tilefuse.errors").attr(class_name);
    PyErr_SetObject(error_class.ptr(), error_class(argument).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const KernelFault& fault) {
        set_error("KernelFault", nb::cast(fault.finding(), nb::rv_policy::copy));
    } catch (const InvalidInput& error) {
        set_error("InvalidInput", decode(error.what()));
    } catch (const Error& error) {
        set_error("Error", decode(error.what()));
    }
}

}  // namespace

void bind_errors(nb::module_& module) {
    nb::enum_<Severity>(module, "Severity").value("Error", Severity::Error).value("Note", Severity::Note);

    nb::class_<Location>(module, "Location", "A line of kernel source, and who ran it.")
        .def_prop_ro("file", text_of(&Location::file))
        .def_ro("line", &Location::line, "0 when it is not known.")
        .def_ro("core", &Location::core)
        .def_ro("processor", &Location::processor)
        .def_prop_ro("label", text_of(&Location::label));

    nb::class_<Finding>(module, "Finding", "What a kernel did wrong. Its `str` quotes the source, as a compiler would.")
        .def_ro("kind", &Finding::kind)
        .def_ro("severity", &Finding::severity)
        .def_prop_ro("message", text_of(&Finding::message))
        .def_ro("locations", &Finding::locations)
        .def_ro("fix", &Finding::fix)
        .def_prop_ro("program", text_of(&Finding::program))
        .def_ro("core_count", &Finding::core_count)
        .def("__str__", [](const Finding& finding) { return decode(render(finding)); })
        .def("__repr__",
             [](const Finding& finding) { return decode("<" + finding.kind + ": " + finding.message + ">"); });

    nb::register_exception_translator(translate);
}

}  // namespace tilefuse::python
