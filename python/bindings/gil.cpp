#include "gil.h"

#include <pthread.h>

#include <chrono>
#include <optional>
#include <thread>

namespace tilefuse::python {
namespace {

// The GIL guards both.
int threads_without_gil = 0;
std::optional<std::thread::id> exiting_thread;

thread_local int open_scopes = 0;

void raise_if_left_behind() {
    if (exiting_thread && exiting_thread != std::this_thread::get_id()) {
        PyErr_SetNone(PyExc_SystemExit);  // ends a thread without a traceback
        throw nb::python_error();
    }
}

void wait_for_other_threads() {
    exiting_thread = std::this_thread::get_id();
    while (threads_without_gil > 0) {
        raise_if_interrupted();
        const nb::gil_scoped_release released;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

}  // namespace

nb::gil_scoped_release::gil_scoped_release() {
    raise_if_left_behind();
    threads_without_gil += open_scopes++ == 0 ? 1 : 0;
    state_ = PyEval_SaveThread();
}

nb::gil_scoped_release::~gil_scoped_release() {
    PyEval_RestoreThread(state_);
    threads_without_gil -= --open_scopes == 0 ? 1 : 0;
}

void raise_if_interrupted() {
    const nb::gil_scoped_acquire gil;
    raise_if_left_behind();
    if (PyErr_CheckSignals() != 0) {
        throw nb::python_error();
    }
}

void bind_gil(nb::module_& /*module*/) {
    nb::module_::import_("atexit").attr("register")(nb::cpp_function(&wait_for_other_threads));
    // Only the thread that forks lives on in the child.
    pthread_atfork(nullptr, nullptr, [] { threads_without_gil = open_scopes > 0 ? 1 : 0; });
}

}  // namespace tilefuse::python
