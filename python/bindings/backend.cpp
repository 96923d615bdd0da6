// Tensors and backends. Python may subclass Backend and Buffer, which is how the real ttnn becomes a backend.
#include "tilefuse/core/backend.h"

#include <nanobind/trampoline.h>

#include <span>

#include "bindings.h"

namespace tilefuse::python {
namespace {

/// Bytes that are valid for one call only.
template <class Byte>
nb::object borrowed_array(Byte* data, std::size_t size) {
    return nb::ndarray<nb::numpy, Byte>(data, {size}).cast(nb::rv_policy::reference);
}

class PythonBuffer : public Buffer {
public:
    NB_TRAMPOLINE(Buffer);

    Backend& backend() const override { NB_OVERRIDE_PURE(backend); }
    std::uint32_t address() const override { NB_OVERRIDE_PURE(address); }
    bool is_allocated() const override { NB_OVERRIDE_PURE(is_allocated); }
    void deallocate() override { NB_OVERRIDE_PURE(deallocate); }
};

class PythonBackend : public Backend {
public:
    NB_TRAMPOLINE(Backend);
    explicit PythonBackend(const Board& board) : board_(board) {}

    const Board& board() const override { return board_; }
    Tensor allocate(const TensorSpec& spec) override { NB_OVERRIDE_PURE(allocate, spec); }
    std::uint32_t l1_limit() const override { NB_OVERRIDE_PURE(l1_limit); }

    void write(const Tensor& tensor, std::span<const std::byte> pages) override {
        const nb::gil_scoped_acquire gil;
        call("write", tensor, borrowed_array(reinterpret_cast<const std::uint8_t*>(pages.data()), pages.size()));
    }
    void read(const Tensor& tensor, std::span<std::byte> pages) override {
        const nb::gil_scoped_acquire gil;
        call("read", tensor, borrowed_array(reinterpret_cast<std::uint8_t*>(pages.data()), pages.size()));
    }
    void launch(const Program& program, std::span<const Tensor> tensors) override {
        call("launch", program, std::vector<Tensor>(tensors.begin(), tensors.end()));
    }

private:
    /// NB_OVERRIDE_PURE, for a method whose arguments have other types in Python.
    template <class... Arguments>
    void call(const char* name, const Arguments&... arguments) {
        const nb::detail::ticket ticket(nb_trampoline, name, nb::detail::str_hash(name), /*pure=*/true);
        nb_trampoline.base().attr(ticket.key)(arguments...);
    }

    Board board_;
};

void write_pages(Backend& backend, const Tensor& tensor, const DenseArray<const std::uint8_t>& pages) {
    backend.write(tensor, std::as_bytes(std::span(pages.data(), pages.size())));
}

void read_pages(Backend& backend, const Tensor& tensor, const DenseArray<std::uint8_t>& pages) {
    backend.read(tensor, std::as_writable_bytes(std::span(pages.data(), pages.size())));
}

void launch(Backend& backend, const Program& program, const std::vector<Tensor>& tensors) {
    backend.launch(program, tensors);
}

}  // namespace

void bind_backend(nb::module_& module) {
    nb::class_<Buffer, PythonBuffer>(module, "Buffer", "A backend's allocation.")
        .def(nb::init<>())
        .def("backend", &Buffer::backend, nb::rv_policy::reference)
        .def("address", &Buffer::address)
        .def("is_allocated", &Buffer::is_allocated)
        .def("deallocate", &Buffer::deallocate, ReleaseGil());

    nb::class_<Tensor>(module, "Tensor", "A tensor in a backend's memory.")
        .def(nb::init<TensorSpec, std::shared_ptr<Buffer>>(), "spec"_a, "buffer"_a)
        .def_prop_ro("spec", &Tensor::spec, nb::rv_policy::copy)
        .def_prop_ro("shape", &Tensor::shape)
        .def_prop_ro("format", &Tensor::format)
        .def_prop_ro("buffer", &Tensor::buffer)
        .def("backend", &Tensor::backend, nb::rv_policy::reference)
        .def("address", &Tensor::address)
        .def("reshaped", &Tensor::reshaped, "shape"_a);

    nb::class_<Backend, PythonBackend>(module, "Backend", "Whatever holds tensors and runs programs.")
        .def(nb::init<const Board&>(), "board"_a)
        .def("board", &Backend::board, nb::rv_policy::copy)
        .def("allocate", &Backend::allocate, "spec"_a, ReleaseGil())
        .def("write", &write_pages, "tensor"_a, "pages"_a, ReleaseGil(), "`pages` is valid during the call only.")
        .def("read", &read_pages, "tensor"_a, "pages"_a.noconvert(), ReleaseGil(), "Fills `pages`.")
        .def("launch", &launch, "program"_a, "tensors"_a, ReleaseGil())
        .def("l1_limit", &Backend::l1_limit, ReleaseGil());
}

}  // namespace tilefuse::python
