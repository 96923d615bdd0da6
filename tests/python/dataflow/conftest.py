from pathlib import Path

import numpy as np
import pytest

KERNELS = Path(__file__).parent / "kernels"
SCRATCH_BYTES = 64 * 1024


@pytest.fixture
def words(ttnn, upload):
    """`words(array)`: a row-major tensor of uint32, a page for each row."""

    def words(array, memory_config=None):
        return upload(np.asarray(array, np.uint32), ttnn.uint32, ttnn.ROW_MAJOR_LAYOUT, memory_config)

    return words


@pytest.fixture
def launch(ttnn):
    """Runs one data-movement kernel, a file in kernels/ or a source string, on a rectangle of cores.

    The tensors' accessor arguments are its compile-time arguments. Their addresses and then `arguments` are its common
    runtime arguments. Circular buffer 0 is scratch, and there are two semaphores.
    """

    def launch(kernel, tensors, arguments=(), last_core=(0, 0), config=None, buffers=(), **fields):
        cores = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(*last_core))])
        source_types = ttnn.KernelDescriptor.SourceType
        is_file = kernel.endswith(".cpp")
        accessors = [word for tensor in tensors for word in ttnn.TensorAccessorArgs(tensor).get_compile_time_args()]
        descriptor = ttnn.KernelDescriptor(
            kernel_source=str(KERNELS / kernel) if is_file else kernel,
            source_type=source_types.FILE_PATH if is_file else source_types.SOURCE_CODE,
            core_ranges=cores,
            common_runtime_args=[*(tensor.buffer_address() for tensor in tensors), *arguments],
            config=config or ttnn.ReaderConfigDescriptor(),
            **{"compile_time_args": accessors, **fields},
        )
        cbs = [
            ttnn.CBDescriptor(
                total_size=pages * page_bytes,
                core_ranges=cores,
                format_descriptors=[ttnn.CBFormatDescriptor(index, dtype, page_bytes)],
            )
            for index, (dtype, page_bytes, pages) in enumerate([(ttnn.uint32, SCRATCH_BYTES, 1), *buffers])
        ]
        semaphores = [ttnn.SemaphoreDescriptor(id=index, core_ranges=cores, initial_value=0) for index in range(2)]
        ttnn.generic_op(tensors, ttnn.ProgramDescriptor(kernels=[descriptor], semaphores=semaphores, cbs=cbs))

    return launch


def pytest_generate_tests(metafunc):
    """`@pytest.mark.forms(argument, file, enum)` runs a test once for each enumerator of a kernel's enum."""
    for mark in metafunc.definition.iter_markers("forms"):
        argument, file, enum = mark.args
        body = (KERNELS / file).read_text().split(f"enum class {enum} {{")[1].split("}")[0]
        names = body.replace(",", " ").split()
        metafunc.parametrize(argument, list(enumerate(names)), ids=names)


def pytest_configure(config):
    config.addinivalue_line("markers", "forms(argument, file, enum): one case for each enumerator in a kernel")
