"""Measures the emulator on the workloads of `tilefuse bench`: against NumPy and PyTorch, and as the work grows.

    .venv/bin/python benchmarks/workloads.py {matmul,meteor,moge2,growth,graphs} [--layers N]

Everything runs on one thread, and times are CPU seconds of this host. `moge2` needs torch and transformers.
"""

import argparse
import dataclasses
import resource
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from whole_networks import apart

import tilefuse
from tilefuse import ops, ttnn
from tilefuse.proof.bench import encoders, linear_cases
from tilefuse.proof.bench.cases import Workload
from tilefuse.proof.bench.networks.builder import Builder
from tilefuse.proof.bench.numpy_encoder import SeededEncoder
from tilefuse.proof.conformance.inputs import Inputs
from tilefuse.session import Session

Make = Callable[[ttnn.MeshDevice], Workload]


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def cpu_seconds(work: Callable[[], object], repeats: int = 1) -> float:
    def once() -> float:
        started = time.process_time()
        work()
        return time.process_time() - started

    return min(once() for _ in range(repeats))


def on_one_thread(make: Make) -> Workload:
    return make(ttnn.MeshDevice(Session(threads=1).open_emulator()))


def cost_here(work: Callable[[], object]) -> Cost:
    """Kernels are compiled by other processes, whose time does not count."""
    return Cost(cpu_seconds(work), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)


def workload_cost(make: Make) -> Cost:
    return cost_here(on_one_thread(make).run)


def cost_of(make: Make) -> Cost:
    return apart(workload_cost, make)


def matmul(_: argparse.Namespace) -> None:
    side = 1024
    rates = []
    for simd_target, repeats in (("", 5), ("scalar", 1)):
        inputs = Inputs(ttnn.MeshDevice(Session(threads=1).open_emulator(simd_target=simd_target)))
        work = partial(ops.linear, inputs.gaussian([side, side]), inputs.weight(side, side, bias=False))
        rates.append((side // ttnn.TILE_SIZE) ** 3 / cpu_seconds(work, repeats))
    ours, twin = rates
    print(f"matmul: {ours:,.0f} tile products a second against the scalar twin's {twin:,.0f}: {ours / twin:.0f} times")


def meteor(_: argparse.Namespace) -> None:
    workload = on_one_thread(linear_cases.meteor)
    ours, theirs = cpu_seconds(workload.run, 3), cpu_seconds(workload.reference, 3)
    print(f"meteor: {ours:.3f} s against NumPy's {theirs:.3f} s: {ours / theirs:.1f} times")


def moge2(arguments: argparse.Namespace) -> None:
    model = dataclasses.replace(encoders.MOGE2, layers=arguments.layers)
    ours = cost_of(partial(encoders.encoder, model=model, patches=encoders.MOGE2_PATCHES))

    import torch
    import transformers

    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    config = transformers.Dinov2Config(
        hidden_size=model.width, num_hidden_layers=model.layers, num_attention_heads=model.heads, image_size=518
    )
    network = transformers.Dinov2Model(config).eval()
    image = torch.randn(1, 3, *(count * model.patch_size for count in encoders.MOGE2_PATCHES))
    theirs = cpu_seconds(lambda: network(image))
    weight_bytes = 2 * network.num_parameters()
    print(f"moge2: {ours.seconds:.1f} s against PyTorch's {theirs:.1f} s: {ours.seconds / theirs:.1f} times")
    print(f"peak memory {ours.peak_bytes / 1e9:.2f} GB: {ours.peak_bytes / weight_bytes:.2f} times its bf16 weights")


def growth(_: argparse.Namespace) -> None:
    model = SeededEncoder(width=384, layers=2, heads=6, mlp_width=1536, patch_size=14)
    tokens = 320, 3200
    products = [count * (12 * model.width + 2 * count) for count in tokens]
    pairs = [
        ("points", 10.0, [partial(linear_cases.frnet, points=count) for count in (8_000, 80_000)]),
        (
            "tokens",
            products[1] / products[0],
            [partial(encoders.encoder, model=model, patches=(1, count - 1)) for count in tokens],
        ),
    ]
    for what, work, makers in pairs:
        small, large = map(cost_of, makers)
        print(
            f"10 times the {what}: {work:.1f} times the products, {large.seconds / small.seconds:.1f} times the time "
            f"and {large.peak_bytes / small.peak_bytes:.1f} times the memory"
        )


def graph_costs(height: int, blocks: int) -> list[Cost]:
    """Of compiling and of running a chain of residual blocks."""
    b = Builder()
    x = b.conv(b.input(1, 16, height, 256), 64)
    for _ in range(blocks):
        x = b.Relu(b.Add(x, b.conv(b.Relu(b.conv(x, 32, 3)), 64, gain=1 / blocks)))
    model, networks = b.finish({"y": x}), []
    with Session(threads=1):
        compiling = cost_here(lambda: networks.append(tilefuse.compile(model)))
    return [compiling, cost_here(lambda: networks[0].run(b.arrays))]


def graphs(_: argparse.Namespace) -> None:
    for what, sizes in (("pixels", [(200, 4), (2000, 4)]), ("nodes", [(4, 200), (4, 2000)])):
        # The first round fills the kernel cache.
        small, large = [apart(graph_costs, *size) for size in 2 * sizes][2:]
        compiling, running = (more.seconds / less.seconds for less, more in zip(small, large, strict=True))
        print(
            f"10 times the {what}: {compiling:.1f} times the time to compile ({large[0].seconds:.2f} s), "
            f"{running:.1f} times that to run ({large[1].seconds:.2f} s), "
            f"and {large[1].peak_bytes / small[1].peak_bytes:.1f} times the memory"
        )


def main() -> None:
    parts = {part.__name__: part for part in (matmul, meteor, moge2, growth, graphs)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--layers", type=int, default=encoders.MOGE2.layers, help="of moge2")
    arguments = parser.parse_args()
    parts[arguments.part](arguments)


if __name__ == "__main__":
    main()
