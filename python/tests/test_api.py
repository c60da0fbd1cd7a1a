"""Each function and its options, against the command line where it has the same."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import linsat

NO_ABS = "(rule no-abs :fp strict (absf ?x) 0)"
ABS = "func.func @f(%x: f32) -> f32 { %y = math.absf %x : f32 return %y : f32 }"


@pytest.fixture
def file(tmp_path, chain):
    path = tmp_path / "chain.mlir"
    path.write_text(chain)
    return path


def command(*words):
    """What the command line prints, and its report."""
    report = words[1].with_suffix(".json")
    words = [sys.executable, "-m", "linsat", *words, "--report", report]
    printed = subprocess.run(words, capture_output=True, text=True, check=True).stdout
    return printed, json.loads(report.read_text())


def untimed(report):
    return {key: value for key, value in report.items() if not key.endswith("seconds")}


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"explain": True, "verify": True}, "--explain --verify"),
        ({"fp": "strict", "cpu": "x86-64-v3"}, "--fp strict --cpu x86-64-v3"),
        ({"cost": "flops", "extract": "tree-greedy"}, "--cost flops --extract tree-greedy"),
        ({"disable": "regroup-products"}, "--disable regroup-products"),
        ({"iteration_limit": 1, "time_limit": 60}, "--iteration-limit 1 --time-limit 60"),
        ({"node_limit": 1, "forbid": "linalg.matmul"}, "--node-limit 1 --forbid linalg.matmul"),
    ],
)
def test_optimize_equals_opt(file, options, flags):
    program, report = linsat.optimize(file, **options)
    printed, keys = command("opt", file, *flags.split())
    assert str(program) == printed
    assert report.to_dict().keys() == keys.keys()
    assert untimed(report.to_dict()) == untimed(keys)


def test_every_kind_of_source(file, chain):
    class Module:
        class operation:
            def get_asm(binary):
                return chain.encode()

    sources = [chain, chain.encode(), file, str(file), linsat.Program(chain), Module()]
    assert len({str(linsat.optimize(it).program) for it in sources}) == 1
    with pytest.raises(TypeError, match="not int"):
        linsat.optimize(3)
    with pytest.raises(linsat.IoError, match="cannot read missing.mlir"):
        linsat.optimize("missing.mlir")


def test_a_program_outlives_its_file(file):
    program = linsat.Program.open(file)
    file.write_text("")
    a, b, c = program.sample(seed=1)
    for result in (linsat.compile(program)(a, b, c), program.interpret(a, b, c)):
        np.testing.assert_allclose(result, a @ b @ c, atol=1e-4)


def test_compile_options(binary, tmp_path):
    two = binary("addi", "i32") + binary("muli", "i32").replace("@f", "@g")
    function = linsat.compile(two, entry="g", saturate=False, threads=1, cache=tmp_path)
    assert function(3, 4) == 12 and function.report.stop_reason == "not_run"
    assert any(tmp_path.iterdir())
    with pytest.raises(linsat.InvalidError, match="choose an entry"):
        linsat.compile(two)


def test_errors_have_their_kind_and_place():
    with pytest.raises(ValueError, match="<string>:2:10") as caught:
        linsat.Program("func.func @f() -> f32 {\n  return %x : f32\n}")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), error.line, error.column) == (linsat.InvalidError, 2, 10)
    assert "%x" in error.message and "<string>" not in error.message
    with pytest.raises(linsat.UnsupportedError, match="my.op"):
        linsat.compile('func.func @f() -> f32 { %x = "my.op"() : () -> f32 return %x : f32 }')
    with pytest.raises(linsat.ForbiddenError):
        linsat.optimize(ABS, forbid=["math.absf"])
    error = pickle.loads(pickle.dumps(linsat.IoError("gone")))
    assert isinstance(error, OSError) and (str(error), error.message) == ("gone", "gone")


@pytest.mark.parametrize(
    "options",
    [
        {"fp": "loose"},
        {"cost": "nothing"},
        {"extract": "nothing"},
        {"disable": "nothing"},
        {"threads": 0},
        {"threads": 10**6},
        {"node_limit": -1},
        {"time_limit": float("nan")},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(linsat.InvalidError, match="|".join([*options, "loose", "nothing"])):
        linsat.compile(ABS, **options)


def test_an_unknown_keyword_is_refused():
    with pytest.raises(TypeError, match="'thread'"):
        linsat.compile(ABS, thread=1)


def test_a_panic_is_an_exception():
    with pytest.raises(linsat.InternalError, match="panic: as asked"):
        linsat._native.panic_in_job()
    assert linsat.compile(ABS)(-2) == 2


def test_custom_rules(tmp_path):
    path = tmp_path / "mine.rules"
    path.write_text(NO_ABS, encoding="utf-16")
    rules = linsat.Rules.none().with_file(path)
    assert [(rule.name, rule.group, rule.fp) for rule in rules] == [("no-abs", "mine", "strict")]
    assert rules.check(trials=5)[0].failure
    for given in (rules, path, [str(path)]):
        assert "absf" not in str(linsat.optimize(ABS, rules=given).program)
    path.unlink()
    with pytest.raises(linsat.MismatchError, match="no-abs"):
        linsat.optimize(ABS, rules=pickle.loads(pickle.dumps(rules)), verify=True)
    assert len(linsat.Rules().without("commute")) == len(linsat.Rules()) - 1
    with pytest.raises(linsat.InvalidError) as caught:
        linsat.Rules().with_text("\n(rule broken :fp strict (absf ?x) ?y)")
    assert caught.value.line == 2


def test_equiv(binary):
    add = binary("addf", "f32")
    proof = linsat.equiv(add, add.replace("addf %a, %b", "addf %b, %a"))
    assert proof and proof.rules == ["commute"] and proof.counterexample is None
    other = linsat.Program(binary("subf", "f32"))
    answer = pickle.loads(pickle.dumps(linsat.equiv(add, other)))
    assert not answer and answer.to_dict()["verdict"] == "different"
    arguments = answer.counterexample.arguments
    assert linsat.Program(add).interpret(*arguments) != other.interpret(*arguments)


def test_explore_equals_the_command(file):
    found = linsat.explore(file, candidates=2, at="%abc", disable="commute")
    printed, keys = command("explore", file, "-n", "2", "--at", "%abc", "--disable", "commute")
    assert str(found) == printed
    assert found.to_dict().keys() == keys.keys()
    assert [it.cost for it in found.candidates] == [it["cost"] for it in keys["candidates"]]
    assert str(found.program(2)) == keys["candidates"][1]["mlir"]
    assert found.to_dot().startswith("digraph")
    assert '"--disable","commute"' in found.to_html()
    with pytest.raises(linsat.InvalidError, match="no candidate 3"):
        found.program(3)

    for demand in ({"pin": "%abc=1"}, {"forbid": ["%abc=2"]}):
        steered = linsat.explore(file, brief=True, **demand)
        assert steered.candidates[0].cost == found.report.cost_before > found.candidates[0].cost


def test_costs(file):
    def volume(op):
        return op.flops

    heard = []
    board = linsat.costs(file, cost=["flops", volume], only=True, rounds=2, progress=heard.append)
    (card,) = board.files
    assert card.models["volume"].costs == card.models["flops"].costs
    assert len(card.seconds) == len(card.models["flops"].costs) > 1
    assert any("timing" in it for it in heard)
    assert "volume" in str(board) and "volume" in board.to_csv() and "<svg" in board.to_svg()
    assert pickle.loads(pickle.dumps(board)) == board

    _, keys = command("costs", file, "--cost", "flops", "--only", "--rounds", "2")
    ours = board.to_dict()
    assert ours.keys() == keys.keys() and ours["files"][0].keys() == keys["files"][0].keys()
    assert ours["files"][0]["models"]["flops"].keys() == keys["files"][0]["models"]["flops"].keys()


def test_pickling(chain):
    optimized = linsat.optimize(chain)
    program, report = pickle.loads(pickle.dumps(optimized))
    assert (str(program), report) == (str(optimized.program), optimized.report)
    with pytest.raises(TypeError, match="send its Program"):
        pickle.dumps(linsat.compile(ABS))
