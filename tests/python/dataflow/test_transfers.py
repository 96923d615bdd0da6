"""Each way to read, write, multicast and signal, against what NumPy says should arrive."""

import numpy as np
import pytest

PAGE_WORDS = 512
PAGES = 19  # more than two rounds of the DRAM banks
SIGNAL = 7


def random_pages(count):
    return np.random.default_rng(count).integers(0, 2**31, (count, PAGE_WORDS), np.uint32)


@pytest.fixture(params=["DRAM, NoC 0", "L1, NoC 1"])
def place(request, ttnn):
    if request.param.startswith("DRAM"):
        return ttnn.DRAM_MEMORY_CONFIG, ttnn.ReaderConfigDescriptor()
    return ttnn.L1_MEMORY_CONFIG, ttnn.WriterConfigDescriptor()


@pytest.mark.forms("form", "read_forms.cpp", "Form")
def test_read(launch, words, download, place, form):
    memory, config = place
    expected = random_pages(PAGES)
    output = words(np.zeros_like(expected))
    launch("read_forms.cpp", [words(expected, memory), output], [PAGES, form[0]], config=config)
    expected[:, 0] += 1
    np.testing.assert_array_equal(download(output), expected)


@pytest.mark.forms("form", "write_forms.cpp", "Form")
def test_write(launch, words, download, place, form):
    memory, config = place
    expected = random_pages(PAGES)
    output = words(np.zeros_like(expected), memory)
    launch("write_forms.cpp", [words(expected), output], [PAGES, form[0]], config=config)
    np.testing.assert_array_equal(download(output), expected)


@pytest.mark.forms("form", "signal_forms.cpp", "Form")
def test_multicast_and_signal(launch, words, download, place, form):
    memory, config = place
    number, name = form
    page = random_pages(1)
    output = words(np.zeros((4, PAGE_WORDS)), memory)
    launch("signal_forms.cpp", [words(page), output], [number], last_core=(1, 1), config=config)
    expected = np.repeat(page, 4, axis=0)
    expected[:, 0] = SIGNAL
    if name not in ("Loopback", "ObjectLoopback", "Object"):
        expected[0, 0] = 0  # nobody signals the sender
    np.testing.assert_array_equal(download(output), expected)


def test_dynamic_noc_mode_has_its_own_command_buffers(ttnn, launch, words, download):
    config = ttnn.DataMovementConfigDescriptor(
        processor=ttnn.DataMovementProcessor.RISCV_1, noc_mode=ttnn.NOC_MODE.DM_DYNAMIC_NOC
    )
    source = """
        void kernel_main() {
            const auto input = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0));
            const auto output = TensorAccessor(TensorAccessorArgs<2>(), get_common_arg_val<uint32_t>(1));
            for (uint8_t id = 0; id < 2; ++id) {
                noc_async_read_one_packet_set_state(input.get_noc_addr(id, 0, id), 2048, 0, id);
            }
            for (uint8_t id = 0; id < 2; ++id) {
                noc_async_read_one_packet_with_state(input.get_noc_addr(id, 0, id), get_write_ptr(0), 0, id);
                noc_async_read_barrier(id);
                noc_async_write_page(id, output, get_write_ptr(0), 0, 0, 1 - id);
                noc_async_write_barrier(1 - id);
            }
        }"""
    expected = random_pages(2)
    output = words(np.zeros_like(expected))
    launch(source, [words(expected), output], config=config)
    np.testing.assert_array_equal(download(output), expected)


def test_a_plain_read_reprograms_a_stateful_one(launch, words, download):
    source = """
        void kernel_main() {
            const auto input = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0));
            const auto output = TensorAccessor(TensorAccessorArgs<2>(), get_common_arg_val<uint32_t>(1));
            noc_async_read_one_packet_set_state(input.get_noc_addr(0), 64);
            noc_async_read(input.get_noc_addr(1), get_write_ptr(0) + 2048, 2048);
            noc_async_read_one_packet_with_state(input.get_noc_addr(0), get_write_ptr(0));
            noc_async_read_barrier();
            noc_async_write_page(0, output, get_write_ptr(0));
            noc_async_write_barrier();
        }"""
    pages = random_pages(2)
    output = words(np.zeros((1, PAGE_WORDS)))
    launch(source, [words(pages), output])
    np.testing.assert_array_equal(download(output), pages[1:])


def test_only_a_true_inline_write_honours_byte_enables(launch, words, download):
    source = """
        void kernel_main() {
            const uint32_t local = get_write_ptr(0);
            for (uint32_t word = 0; word < 16; ++word) {
                reinterpret_cast<volatile uint32_t*>(local)[word] = 0xAAAAAAAA;
            }
            noc_inline_dw_write(get_noc_addr(local), 0x11223344, 0x3);
            noc_inline_dw_write_set_state<false, true>(get_noc_addr(local + 16), 0x11223344, 0x3);
            noc_inline_dw_write_with_state(0);
            noc_inline_dw_write_with_state<true, true, false, false, true>(0x55667788, local + 32);
            noc_async_write_barrier();
            noc_async_write_page(0, TensorAccessor(TensorAccessorArgs<2>(), get_common_arg_val<uint32_t>(1)), local);
            noc_async_write_barrier();
        }"""
    output = words(np.zeros((1, 16)))
    launch(source, [words(np.zeros((1, 16))), output])
    assert list(download(output)[0, ::4]) == [0x11223344, 0xAAAA3344, 0x55667788, 0xAAAAAAAA]


def test_inline_multicast_and_a_stateful_write_to_another_core(launch, words, download):
    source = """
        void kernel_main() {
            const uint32_t x = my_x[0], y = my_y[0];
            auto* first = reinterpret_cast<volatile uint32_t*>(get_semaphore(0));
            auto* second = reinterpret_cast<volatile uint32_t*>(get_semaphore(1));
            if (get_absolute_logical_x() == 0) {
                noc_inline_mcast_dw_write(get_noc_multicast_addr(x + 1, y, x + 1, y, get_semaphore(0)), 5);
                noc_inline_dw_write_set_state<false, true>(get_noc_addr(get_semaphore(1)), 6);
                noc_inline_dw_write_with_state<false, true, false, true>(0, NOC_XY_ENCODING(x + 1, y));
                return noc_async_write_barrier();
            }
            noc_semaphore_wait_min(first, 1);
            noc_semaphore_wait_min(second, 1);
            *reinterpret_cast<volatile uint32_t*>(get_write_ptr(0)) = *first * 10 + *second;
            const auto output = TensorAccessor(TensorAccessorArgs<2>(), get_common_arg_val<uint32_t>(1));
            noc_async_write_page(0, output, get_write_ptr(0), 4);
            noc_async_write_barrier();
        }"""
    output = words([[0]])
    launch(source, [words([[0]]), output], last_core=(1, 0))
    assert download(output).item() == 56


def test_zeros_in_l1_and_dram(launch, words, download):
    source = """
        #include "api/dataflow/dataflow_buffer.h"
        void kernel_main() {
            const auto input = TensorAccessor(TensorAccessorArgs<0>(), get_common_arg_val<uint32_t>(0));
            const auto output = TensorAccessor(TensorAccessorArgs<2>(), get_common_arg_val<uint32_t>(1));
            const Noc noc;
            const DataflowBuffer scratch(0);
            noc.async_read(input, scratch, 2048, {}, {});
            noc.async_read_barrier();
            noc.async_write_zeros(scratch, 1200, {.offset_bytes = 16});
            noc.write_zeros_l1_barrier();
            noc.async_write(scratch, output, 2048, {}, {});
            noc.async_write_zeros(output, 256, {.page_id = 1, .offset_bytes = 64},
                                  CoreLocalMem<uint8_t>(scratch.get_read_ptr() + 16));
            noc.write_zeros_dram_barrier();
        }"""
    expected = random_pages(2)
    output = words(expected)
    launch(source, [words(expected), output])
    expected[0, 4:304] = 0
    expected[1, 16:80] = 0
    np.testing.assert_array_equal(download(output), expected)
