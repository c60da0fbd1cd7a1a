"""Programs that can be made at any size, each of which stresses another part of linsat."""

from collections.abc import Callable, Iterable

import torch
from torch_mlir import fx
from transformers import AutoConfig, AutoModel

from workload import Formula

TILE = "tensor<8x8xf32>"

FAMILIES: dict[str, tuple[Callable[[int], str], int]] = {}
"""By name, how to make a program, and its smaller size."""


def family(size: int) -> Callable[[Callable[[int], str]], None]:
    def add(make: Callable[[int], str]) -> None:
        FAMILIES[make.__name__] = (make, size)

    return add


def function(arguments: Iterable[str], ops: Iterable[str], results: list[str], ty: str) -> str:
    """All its arguments and results are of the type `ty`, which its ops call `!t`."""
    types = ", ".join(["!t"] * len(results))
    head = f"func.func @main({', '.join(f'{name}: !t' for name in arguments)}) -> ({types}) {{"
    return "\n".join([f"!t = {ty}", head, *ops, f"return {', '.join(results)} : {types}", "}\n"])


@family(6)
def transformer(layers: int) -> str:
    """MiniLM with so many layers, and random weights of which no two are equal."""
    name = "sentence-transformers/all-MiniLM-L6-v2"
    model = AutoModel.from_config(AutoConfig.from_pretrained(name, num_hidden_layers=layers))
    for weight in model.eval().requires_grad_(False).parameters():
        weight += 0.01 * torch.randn_like(weight)
    model.embeddings._non_persistent_buffers_set.clear()
    module = Formula(lambda ids, mask, model: model(ids, mask).last_hidden_state, model=model)
    inputs = (torch.randint(1000, 30000, (1, 128)), torch.ones(1, 128, dtype=torch.long))
    program = torch.export.export(module, inputs)
    return str(fx.export_and_import(program, output_type="linalg-on-tensors"))


@family(300)
def folded_weights(count: int) -> str:
    def layer(i: int) -> str:
        return f"""%w{i} = arith.constant dense<{(torch.rand(8, 8) + 1).tolist()}> : !t
            %v{i} = math.log %w{i} : !t
            %y{i} = linalg.matmul ins(%x{i}, %v{i} : !t, !t) outs(%x{i} : !t) -> !t
            %x{i + 1} = math.tanh %y{i} : !t"""

    return function(["%x0"], map(layer, range(count)), [f"%x{count}"], TILE)


@family(500)
def equal_sizes(count: int) -> str:
    ops = (f"%x{i + 1} = arith.maximumf %x{i}, %a{i} : !t" for i in range(count))
    arguments = ["%x0", *(f"%a{i}" for i in range(count))]
    return function(arguments, ops, [f"%x{count}"], "tensor<?xf32>")


@family(100)
def shared_operand(count: int) -> str:
    ops = ["%zero = arith.constant dense<0.0> : !t"] + [
        f"%y{i} = linalg.matmul ins(%x, %w{i} : !t, !t) outs(%zero : !t) -> !t"
        for i in range(count)
    ]
    arguments = ["%x", *(f"%w{i}" for i in range(count))]
    return function(arguments, ops, [f"%y{i}" for i in range(count)], TILE)


@family(500)
def many_results(count: int) -> str:
    ops = (f"%y{i} = math.exp %x{i} : !t" for i in range(count))
    return function((f"%x{i}" for i in range(count)), ops, [f"%y{i}" for i in range(count)], TILE)


@family(300)
def many_loops(count: int) -> str:
    def loop(i: int) -> str:
        return f"""%x{i + 1} = scf.for %i = %c0 to %c4 step %c1 iter_args(%x = %x{i}) -> !t {{
              %y = math.tanh %x : !t
              scf.yield %y : !t
            }}"""

    bounds = [f"%c{bound} = arith.constant {bound} : index" for bound in (0, 1, 4)]
    return function(["%x0"], [*bounds, *map(loop, range(count))], [f"%x{count}"], TILE)


@family(100)
def dynamic_slices(count: int) -> str:
    def step(i: int) -> str:
        return f"""%n{i} = tensor.dim %x{i}, %c0 : !t
            %start{i} = arith.minsi %c1, %n{i} : index
            %rest{i} = arith.subi %n{i}, %start{i} : index
            %y{i} = tensor.extract_slice %x{i}[%start{i}] [%rest{i}] [1] : !t to !t
            %x{i + 1} = math.tanh %y{i} : !t"""

    bounds = [f"%c{bound} = arith.constant {bound} : index" for bound in (0, 1)]
    return function(["%x0"], [*bounds, *map(step, range(count))], [f"%x{count}"], "tensor<?xf32>")
