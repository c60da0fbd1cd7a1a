"""How each peer compiles and calls a workload.

A peer has one or more variants, and its fastest correct one counts. Every call starts from
row-major inputs that are already in memory and ends with a complete row-major result.
"""

import ctypes
import math
import os
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import arrays

Call = Callable[[], Any]
"""Runs the workload once, and returns something that `np.asarray` takes."""

COMPILE_LIMIT = 500
BLOB = re.compile(r'(\S+): "0x[0-9A-F]{8}([0-9A-F]*)"')
"""A resource's name and data. The four bytes that are left out give its alignment."""


@dataclass(frozen=True)
class Job:
    definitions: Path
    folder: Path
    threads: int
    variant: str
    build: Path
    """A folder of this variant's own, kept between races."""


def tool(*command: str | Path) -> None:
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=COMPILE_LIMIT, check=False
    )
    if done.returncode:
        found = re.search(r"error: (.*)", done.stderr)
        cause = found[1] if found else f"exit status {done.returncode}"
        raise RuntimeError(f"{Path(command[0]).name}: {cause}")


def torch_example(job: Job) -> tuple[Any, list[Any]]:
    import torch

    import workload

    torch.set_num_threads(job.threads)
    torch.set_grad_enabled(False)
    module, _ = workload.load(job.definitions)[job.folder.name].build()
    return module, [torch.from_numpy(array).clone() for array in arrays.inputs(job.folder)]


def eager(job: Job) -> Callable[[], Call]:
    import torch

    module, inputs = torch_example(job)
    layout = torch.preserve_format
    if job.variant == "channels-last":
        layout = torch.channels_last
        module = module.to(memory_format=layout)

    @torch.inference_mode()
    def call() -> Any:
        return module(*(tensor.to(memory_format=layout) for tensor in inputs)).contiguous()

    return lambda: call


def inductor(job: Job) -> Callable[[], Call]:
    import torch
    import torch._inductor.config

    import workload

    module, inputs = torch_example(job)
    if job.variant == "default":  # The first: a later reset would drop its compiled code.
        torch.compiler.reset()
    torch._inductor.config.freezing = True
    for axis in workload.load(job.definitions)[job.folder.name].dynamic:
        for tensor in inputs:
            torch._dynamo.maybe_mark_dynamic(tensor, axis)

    def make() -> Call:
        compiled = torch.compile(module, mode=job.variant)
        compiled(*inputs)
        return lambda: compiled(*inputs).contiguous()

    return make


def fuse_for_onnxruntime(source: Path, target: Path) -> None:
    """Its makers' offline step for transformers: attention, normalization and GELU as one op."""
    import onnx_ir
    from onnxscript.rewriter.ort_fusions import optimize_for_ort

    model, _ = optimize_for_ort(onnx_ir.load(source))
    onnx_ir.save(model, target.with_stem("partial"))
    target.with_stem("partial").rename(target)


def onnxruntime(job: Job) -> Callable[[], Call]:
    import onnxruntime as ort

    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = job.threads
    inputs = arrays.inputs(job.folder)
    result = arrays.aligned(np.zeros_like(arrays.expected(job.folder)))

    def make() -> Call:
        path = job.folder / "model.onnx"
        if job.variant == "fused":
            source, path = path, job.build.parent / "fused.onnx"
            if not path.exists():
                fuse_for_onnxruntime(source, path)
        model = ort.InferenceSession(path, options, ["CPUExecutionProvider"])
        binding = model.io_binding()
        for argument, array in zip(model.get_inputs(), inputs, strict=True):
            binding.bind_cpu_input(argument.name, array)
        output = ort.OrtValue.ortvalue_from_numpy(result)
        binding.bind_ortvalue_output(model.get_outputs()[0].name, output)

        def call() -> Any:
            model.run_with_iobinding(binding)
            return result

        return call

    return make


IREE_COMMON = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    "--iree-llvmcpu-stack-allocation-limit=1048576",
)
IREE_TILING = ("--iree-opt-data-tiling", "--iree-llvmcpu-enable-ukernels=all")
IREE_VARIANTS = {
    "plain": (),
    "data-tiling": IREE_TILING,
    "im2col": (*IREE_TILING, "--iree-global-opt-use-im2col-for-convs"),
    "channels-last": (
        *IREE_TILING,
        ("--iree-preprocessing-pass-pipeline="
        "builtin.module(util.func(iree-preprocessing-convert-conv-to-channels-last))"),
    ),
}


@cache
def iree_device(threads: int) -> Any:
    import iree.runtime as rt
    from iree.runtime import flags

    flags.parse_flags(
        f"--task_topology_group_count={threads}",
        "--task_worker_spin_us=200",
        "--task_worker_stack_size=8388608",
    )
    driver = rt.get_driver("local-sync" if threads == 1 else "local-task")
    return driver.create_default_device(allocators=["caching"])


def iree(job: Job) -> Callable[[], Call]:
    import iree.runtime as rt

    device = iree_device(job.threads)
    inputs = [rt.asdevicearray(device, array) for array in arrays.inputs(job.folder)]
    binary = job.build / "model.vmfb"

    def make() -> Call:
        if not binary.exists():
            compiler = Path(sys.executable).with_name("iree-compile")
            flags = (*IREE_COMMON, *IREE_VARIANTS[job.variant])
            tool(compiler, job.folder / "model.mlir", *flags, "-o", job.build / "partial")
            (job.build / "partial").rename(binary)
        config = rt.Config(device=device)
        module = rt.VmModule.mmap(config.vm_instance, str(binary))
        main = rt.load_vm_module(module, config).main
        return lambda: main(*inputs)

    return make


def inline_resources(text: str) -> str:
    """XLA refuses `dense_resource`."""
    graph, _, resources = text.partition("\n{-#")
    blobs = dict(BLOB.findall(resources))
    return re.sub(r"dense_resource<([^>]+)>", lambda use: f'dense<"0x{blobs[use[1]]}">', graph)


def xla(job: Job) -> Callable[[], Call]:
    import jax
    from jax.extend import backend

    jax.config.update("jax_cpu_enable_async_dispatch", False)
    client = backend.get_backend("cpu")
    text = inline_resources((job.folder / "model.stablehlo.mlir").read_text())
    inputs = [jax.device_put(array) for array in arrays.inputs(job.folder)]

    def make() -> Call:
        options = backend.get_compile_options(num_replicas=1, num_partitions=1)
        program = client.compile_and_load(text, client.devices()[:1], options)
        return lambda: program.execute(inputs)[0].block_until_ready()

    return make


STOCK_PASSES = (
    "--canonicalize",
    "--linalg-fuse-elementwise-ops",
    "--canonicalize",
    "--cse",
    "--one-shot-bufferize=bufferize-function-boundaries"
    + " function-boundary-type-conversion=identity-layout-map",
    "--buffer-deallocation-pipeline",
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--llvm-request-c-wrappers",
    "--convert-math-to-llvm",
    "--convert-math-to-libm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)


def memref(array: np.ndarray) -> np.ndarray:
    """A descriptor: allocation, data, offset, sizes, strides."""
    strides = [stride // array.itemsize for stride in array.strides]
    return np.array([array.ctypes.data, array.ctypes.data, 0, *array.shape, *strides], np.int64)


def lift_weights(text: str) -> tuple[str, list[np.ndarray]]:
    """Turns large f32 constants into arguments: as LLVM IR text they take many GiB to compile."""
    graph, mark, resources = text.partition("\n{-#")
    blobs = dict(BLOB.findall(resources))
    arguments, weights = [], []

    def lift(constant: re.Match[str]) -> str:
        value, blob, kind, sizes = constant.groups()
        shape = [int(size) for size in sizes.split("x")]
        if math.prod(shape) < 4096:
            return constant[0]
        arguments.append(f", {value}: {kind} {{bufferization.writable = false}}")
        data = np.frombuffer(bytes.fromhex(blobs[blob]), np.float32).reshape(shape)
        weights.append(arrays.aligned(data))
        return ""

    pattern = r"(%\w+) = arith.constant dense_resource<([^>]+)> : (tensor<([0-9x]+)xf32>)"
    graph = re.sub(pattern, lift, graph)
    graph = re.sub(r"@main\([^)]*", lambda head: head[0] + "".join(arguments), graph, count=1)
    return graph + mark + resources, weights


def stock(job: Job) -> Callable[[], Call]:
    """Upstream passes and clang. Its loops are serial at any thread count."""
    text, weights = lift_weights((job.folder / "model.mlir").read_text())
    inputs = arrays.inputs(job.folder) + weights
    like = arrays.expected(job.folder)
    library = job.build / "model.so"
    free = ctypes.CDLL(None).free

    def make() -> Call:
        if not library.exists():
            lowered, ir = job.build / "model.mlirbc", job.build / "model.ll"
            source = job.build / "model.mlir"
            source.write_text(text)
            tool("mlir-opt-22", source, *STOCK_PASSES, "--emit-bytecode", "-o", lowered)
            tool("mlir-translate-22", "--mlir-to-llvmir", lowered, "-o", ir)
            flags = ("-O3", "-march=native", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-lm")
            tool("clang-22", ir, *flags, "-o", library)
            for path in (source, lowered, ir):
                path.unlink()
        ctypes.CDLL("/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1", os.RTLD_GLOBAL)
        main = ctypes.CDLL(str(library))._mlir_ciface_main
        result = np.zeros(3 + 2 * like.ndim, np.int64)

        def call() -> Any:
            free(ctypes.c_void_p(int(result[0])))
            main(result.ctypes, *(memref(array).ctypes for array in inputs))
            start = int(result[1] + result[2] * like.itemsize)
            data = (ctypes.c_char * like.nbytes).from_address(start)
            return np.frombuffer(memoryview(data), like.dtype).reshape(like.shape)

        return call

    return make


PEERS = {
    "eager": eager,
    "inductor": inductor,
    "ort": onnxruntime,
    "iree": iree,
    "xla": xla,
    "stock": stock,
}
"""Each loads what is not compilation, and returns the step that is: that step gives the call."""

NO_WARM_UP = ("stock",)
"""Their first call is as fast as any other, so it is timed."""

SAME_CODE_AT_ANY_THREAD_COUNT = ("iree", "stock")


def variants(peer: str, folder: Path) -> list[str]:
    """Empty where the peer does not take part."""
    images = all(array.ndim == 4 for array in arrays.inputs(folder))
    with (folder / "model.mlir").open() as file:
        graph = file.read(2**20).partition("\n{-#")[0]
    if peer == "eager":
        return ["default", "channels-last"] if images else ["default"]
    if peer == "inductor":
        return ["default", "max-autotune"]
    if peer == "ort" and "math.exp" in graph and "linalg.batch_matmul" in graph:
        return ["default", "fused"]
    if peer == "iree":
        return list(IREE_VARIANTS) if "linalg.conv_" in graph else ["plain", "data-tiling"]
    if peer == "xla" and not (folder / "model.stablehlo.mlir").exists():
        return []
    return ["default"]
