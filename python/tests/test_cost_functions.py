"""Python functions as cost models."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import linsat


def test_the_function_decides(chain):
    usual = linsat.optimize(chain, cost=lambda op: op.flops)
    assert usual.report.cost_after == linsat.optimize(chain, cost="flops").report.cost_after
    assert "tensor<4x4xf32>" in str(usual.program)
    contrary = linsat.optimize(chain, cost=lambda op: 1000 if op.shape == (4, 4) else 1)
    assert "tensor<4x4xf32>" not in str(contrary.program)


def test_it_is_asked_once_for_each_op_and_on_the_calling_thread(chain):
    asked, threads = [], set()

    def watchful(op):
        asked.append(op)
        threads.add(threading.current_thread())
        return op.flops

    found = linsat.explore(chain, cost=watchful, what_if=True)
    assert found.report.cost_model == "watchful" and found.to_dict()["candidates"]
    assert len(asked) == len(set(asked)) and threads == {threading.current_thread()}
    op = next(op for op in asked if op.operand_shapes == ((64, 4), (4, 64)))
    assert (op.kind, op.element_type, op.shape) == ("contract", "f32", (64, 64))
    assert (op.matmul_sizes, op.flops) == ((1, 64, 64, 4), 2 * 64 * 64 * 4)
    assert (op.result_bytes, op.bytes) == (4 * 64 * 64, 4 * 64 * 72)
    assert (op.is_constant, op.operand_is_constant) == (False, (False, False))


@pytest.mark.parametrize("work", [linsat.optimize, linsat.compile, linsat.explore, linsat.costs])
@pytest.mark.parametrize("patience", [0, 3])
def test_its_exception_is_raised(chain, work, patience):
    answers = iter(range(1, patience + 1))
    mine = LookupError("mine")

    def failing(op):
        if (answer := next(answers, None)) is None:
            raise mine
        return answer

    with pytest.raises(LookupError) as caught:
        work(chain, cost=failing)
    assert caught.value is mine and caught.traceback[-1].name == "failing"


def test_a_bad_answer_is_refused(chain):
    with pytest.raises(TypeError, match="gives None, not a number"):
        linsat.optimize(chain, cost=lambda op: None)
    with pytest.raises(linsat.InvalidError, match="gives -1 for contract"):
        linsat.optimize(chain, cost=lambda op: -1)


def test_it_may_use_linsat_from_many_threads_at_once(chain, binary):
    def nested(op):
        return op.flops * linsat.optimize(binary("addf", "f32"), cost="ops").report.cost_after

    with ThreadPoolExecutor(4) as pool:
        reports = pool.map(lambda _: linsat.optimize(chain, cost=nested).report, range(4))
        assert {it.cost_after for it in reports} == {2 * 2 * 64 * 4 * 4}
