// Giving up the GIL in a way that survives the end of the interpreter.
#pragma once

#include <nanobind/nanobind.h>

/// nanobind's names, but for the one that is replaced here. So no area can use the unsafe one by accident.
namespace tilefuse::python::nb {

using namespace nanobind;

/// Python ends a daemon thread that wants the GIL back after it has begun to shut down, which C++ frames do not
/// survive. So it waits at exit until no thread is in such a scope, and from then on other threads get SystemExit for
/// entering one.
class gil_scoped_release {  // NOLINT(readability-identifier-naming)
public:
    gil_scoped_release();
    gil_scoped_release(const gil_scoped_release&) = delete;
    gil_scoped_release& operator=(const gil_scoped_release&) = delete;
    ~gil_scoped_release();

private:
    PyThreadState* state_;
};

}  // namespace tilefuse::python::nb

namespace tilefuse::python {

/// For long work without the GIL: throws what Ctrl-C or the end of the interpreter has in store for this thread.
void raise_if_interrupted();

}  // namespace tilefuse::python
