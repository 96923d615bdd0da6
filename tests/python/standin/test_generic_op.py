"""Descriptors reach kernels as ttnn would pass them."""

import copy
import operator
import threading

import numpy as np
import pytest

from tilefuse import InvalidInput, KernelFault, NotEmulated, ttnn

# Fills the core's shard with its arguments, through the circular buffer that lies over it.
ECHO = """
#include "api/dataflow/dataflow_api.h"
#include "api/debug/dprint.h"
void kernel_main() {
    auto* out = reinterpret_cast<volatile uint32_t*>(get_write_ptr(3));
    out[0] = get_compile_time_arg_val(0);
    out[1] = get_named_compile_time_arg_val("named");
    out[2] = DEFINED;
    out[3] = get_common_arg_val<uint32_t>(0);
    out[4] = get_arg_val<uint32_t>(0);
    out[5] = *reinterpret_cast<volatile uint32_t*>(get_semaphore(2));
    out[6] = noc_index;
    out[7] = my_x[0];
    DPRINT("argument {}\\n", get_arg_val<uint32_t>(0));
}
"""
CORES = ttnn.CoreRangeSet([ttnn.CoreRange((6, 1), (7, 1))])


def echo_tensor(device):
    config = ttnn.create_sharded_memory_config((1, 8), CORES, ttnn.ShardStrategy.HEIGHT, None, True)
    return ttnn.zeros([2, 8], ttnn.uint32, device=device, memory_config=config)


def echo_program(tensor, runtime_args=(((6, 1), [50]), ((7, 1), [51]))):
    kernel = ttnn.KernelDescriptor(
        kernel_source=ECHO,
        source_type=ttnn.KernelDescriptor.SourceType.SOURCE_CODE,
        core_ranges=CORES,
        compile_time_args=[10],
        named_compile_time_args=[("named", 20)],
        defines=[("DEFINED", "30")],
        common_runtime_args=[np.uint32(40)],
        runtime_args=runtime_args,
        config=ttnn.WriterConfigDescriptor(),
    )
    semaphore = ttnn.SemaphoreDescriptor(id=2, core_ranges=CORES, initial_value=60)
    return ttnn.ProgramDescriptor([kernel], [semaphore], [ttnn.cb_descriptor_from_sharded_tensor(3, tensor)])


def test_every_kind_of_argument_arrives(device):
    tensor = echo_tensor(device)
    assert ttnn.generic_op([echo_tensor(device), tensor], echo_program(tensor)) is tensor
    assert tensor.to_list() == [[10, 20, 30, 40, 50, 60, 1, 7], [10, 20, 30, 40, 51, 60, 1, 10]]
    assert [device.worker_core_from_logical_core(core).x for core in ttnn.corerange_to_cores(CORES)] == [7, 10]


def test_a_program_copies_its_arguments_and_can_be_changed_in_place(device):
    tensor, arguments = echo_tensor(device), ttnn.RuntimeArgs()
    arguments[6][1], arguments[7][1] = [1], [2]
    program = echo_program(tensor, arguments)
    arguments[6][1][0] = 3
    program.kernels[0].runtime_args[7][1][0] = 4
    assert ttnn.generic_op([tensor, tensor], program).to_numpy()[:, 4].tolist() == [1, 4]


@pytest.mark.parametrize(
    "change",
    [
        lambda items: items.append(items[0]),
        lambda items: items.extend(items[:1]),
        lambda items: items.insert(0, items[0]),
        lambda items: items.pop(),
        lambda items: items.clear(),
        lambda items: operator.setitem(items, slice(1), []),
        lambda items: operator.delitem(items, 0),
    ],
)
def test_a_change_that_ttnn_would_drop_is_kept_with_a_warning(device, change):
    program = echo_program(echo_tensor(device))
    [kernel], [cb] = program.kernels, program.cbs
    kernel.compiler_include_paths = ["include"]
    for owner, fields in [
        (kernel, ["defines", "named_compile_time_args", "compiler_include_paths"]),
        (cb, ["format_descriptors"]),
        (program, ["kernels", "semaphores", "cbs"]),
    ]:
        for field in fields:
            with pytest.warns(UserWarning, match=rf"{type(owner).__name__}\.{field}, so on a card") as caught:
                change(getattr(owner, field))
            assert (len(getattr(owner, field)) != 1, caught[0].filename) == (True, __file__)


@pytest.mark.filterwarnings("error")
def test_changes_that_ttnn_keeps_give_no_warning(device):
    tensor = echo_tensor(device)
    program = echo_program(tensor)
    kernel = program.kernels[0]
    kernel.defines += [("OTHER", "1")]
    kernel.compile_time_args.append(11)
    kernel.common_runtime_args.insert(0, 41)
    program.semaphores[0].initial_value = 61
    assert copy.deepcopy(kernel).defines == [("DEFINED", "30"), ("OTHER", "1")]
    assert ttnn.generic_op([tensor, tensor], program).to_list()[0][3:6] == [41, 50, 61]


def test_merged_programs_run_on_a_mesh_of_one_chip(device):
    tensor = echo_tensor(device)
    whole = echo_program(tensor)
    parts = [ttnn.ProgramDescriptor(whole.kernels), ttnn.ProgramDescriptor([], whole.semaphores, whole.cbs)]
    mesh_program = ttnn.MeshProgramDescriptor()
    mesh_program[ttnn.MeshCoordinateRange(device.shape)] = ttnn.merge_program_descriptors(parts)
    (result,) = ttnn.get_device_tensors(ttnn.generic_op([tensor, tensor], mesh_program))
    assert result.to_list()[1][4:6] == [51, 60]


def test_threads_can_share_a_device(device):
    results = {}

    def launch_often(number):
        for _ in range(20):
            tensor = echo_tensor(device)
            program = echo_program(tensor, [((6, 1), [number]), ((7, 1), [number])])
            results[number] = ttnn.generic_op([tensor, tensor], program).to_list()[0][4]

    threads = [threading.Thread(target=launch_often, args=[number]) for number in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {0: 0, 1: 1, 2: 2}


def test_a_fault_carries_its_finding_and_leaves_the_device_usable(device):
    tensor = echo_tensor(device)
    program = echo_program(tensor)
    program.cbs += [ttnn.CBDescriptor(1 << 21, CORES, [ttnn.CBFormatDescriptor(0, ttnn.bfloat16, 2048)])]
    with pytest.raises(KernelFault, match="2097152") as raised:
        ttnn.generic_op([tensor, tensor], program)
    assert raised.value.finding.kind == "bad-descriptor"
    assert ttnn.generic_op([tensor, tensor], echo_program(tensor)).to_list()[0][0] == 10


def test_generic_op_needs_two_tensors_of_one_device(device, open_device):
    tensor = echo_tensor(device)
    with pytest.raises(InvalidInput, match="an input and an output"):
        ttnn.generic_op([tensor], echo_program(tensor))
    with pytest.raises(InvalidInput, match="different devices"):
        ttnn.generic_op([echo_tensor(open_device()), tensor], echo_program(tensor))


@pytest.mark.parametrize(
    "field",
    [
        {"compile_time_args": [-1]},
        {"compile_time_args": [1.0]},
        {"common_runtime_args": [2**32]},
        {"runtime_args": [[1, 2]]},
        {"defines": {"NAME": "1"}},
        {"defines": [("NAME", 1)]},
    ],
)
def test_arguments_that_ttnn_refuses_are_refused(field):
    with pytest.raises(TypeError):
        ttnn.KernelDescriptor(kernel_source="kernel.cpp", core_ranges=CORES, **field)


@pytest.mark.parametrize(
    "statement",
    [
        "ttnn.conv2d",
        "ttnn.experimental.rotary_embedding",
        "ttnn.device.get_device_map",
        "from tilefuse.ttnn import sort",
        "import tilefuse.ttnn.operations.core",
        "ttnn.zeros([1]).extract_shard",
        "ttnn.zeros([1], ttnn.DataType.FP8_E4M3)",
        "ttnn.from_torch(np.ones(1), tile=ttnn.Tile([32, 16]), layout=ttnn.TILE_LAYOUT)",
        "ttnn.open_mesh_device(ttnn.MeshShape(1, 2))",
        "ttnn.MeshCoordinateRange(ttnn.MeshCoordinate(0, 0), ttnn.MeshCoordinate(0, 1))",
        "ttnn.ComputeConfigDescriptor().enable_trisc2_rvv = True",
    ],
)
def test_the_rest_of_ttnn_says_that_it_is_not_emulated(statement):
    with pytest.raises(NotEmulated, match="is not emulated"):
        exec(statement)


def test_a_script_can_probe_for_a_name():
    assert not hasattr(ttnn, "conv2d")


def test_kernels_print_through_sys_stdout(device, capsys):
    tensor = echo_tensor(device)
    ttnn.generic_op([tensor, tensor], echo_program(tensor))
    assert capsys.readouterr().out == "(6,1) BRISC: argument 50\n(7,1) BRISC: argument 51\n"


def test_runtime_args_by_x_and_y_as_older_scripts_give_them():
    cores = ttnn.CoreRangeSet([ttnn.CoreRange(ttnn.CoreCoord(0, 0), ttnn.CoreCoord(1, 1))])
    kernel = ttnn.KernelDescriptor(
        kernel_source="void kernel_main() {}",
        source_type=ttnn._ttnn.program_descriptor.SourceType.SOURCE_CODE,
        core_ranges=cores,
        runtime_args=[[[1, 2], []], [[3], [4, 5]]],
        config=ttnn.ReaderConfigDescriptor(),
    )
    assert [list(kernel.runtime_args[x][y]) for x, y in [(0, 0), (1, 0), (1, 1)]] == [[1, 2], [3], [4, 5]]
