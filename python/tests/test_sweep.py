"""Sweeps: their rows, their results file, and the executors that run them."""

import functools
import json
import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import linsat


@pytest.fixture
def files(tmp_path, chain, binary):
    paths = [tmp_path / "chain.mlir", tmp_path / "add.mlir"]
    paths[0].write_text(chain)
    paths[1].write_text(binary("addf", "tensor<8xf32>"))
    return paths


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results.jsonl"


def costs(rows):
    keys = ("file", "cost_model", "extractor", "rule_set", "error", "cost_before", "cost_after")
    return [tuple(row[key] for key in keys) for row in rows]


def ran(*sources, **options):
    """How many cases a sweep had to run."""
    heard = []
    linsat.sweep(*sources, progress=heard.append, **options)
    return len(heard)


def test_a_row_for_each_combination_loads_into_pandas(files, results, need):
    rule_sets = {"all": linsat.Rules(), "none": linsat.Rules.none()}
    axes = {"costs": ["flops", "ops"], "extractors": ["default", "exact"], "rule_sets": rule_sets}
    rows = linsat.sweep(files, results=results, repeat=2, **axes)
    pandas = need("pandas")
    for table in (pandas.DataFrame(rows), pandas.read_json(results, lines=True)):
        table = table.set_index(["file", "cost_model", "extractor", "rule_set"])
        assert len(table) == 16 and table.index.is_unique and table.error.isna().all()
        assert (table.run_seconds > 0).all() and (table.seconds > 0).all()
        assert set(table.cpu) == {linsat._native.host_cpu()}
        assert table.cost_after[str(files[0]), "flops", "exact", "all"] == 2 * 2 * 64 * 4 * 4
        assert table.cost_after[str(files[0]), "flops", "exact", "none"] == 2 * 2 * 64 * 64 * 4


def test_a_failure_is_a_row_and_is_tried_again(files, results, tmp_path):
    def broken(op):
        raise KeyError("mine")

    sources = {"good": files[0], "bad": "func.func {", "lost": tmp_path / "lost.mlir"}
    options = {"costs": ["ops", broken], "results": results}
    errors = [(row["error"] or "").split(":")[0] for row in linsat.sweep(sources, **options)]
    assert errors == ["", "KeyError", "InvalidError", "InvalidError", "IoError", "IoError"]
    assert ran(sources, **options) == 5


def test_an_interrupted_sweep_resumes(files, results):
    def interrupt(news):
        if news.startswith("[3/4]"):
            raise KeyboardInterrupt

    options = {"costs": ["flops", "ops"], "results": results}
    with pytest.raises(KeyboardInterrupt):
        linsat.sweep(files, progress=interrupt, **options)
    assert ran(files, **options) == 1
    kept = [json.loads(line)["seconds"] for line in results.read_text().splitlines()]
    assert [row["seconds"] for row in linsat.sweep(files, **options)] == kept


@pytest.mark.parametrize("left", [1, 5, 100, -1])
def test_a_torn_last_line_is_run_again(files, results, left):
    whole = linsat.sweep(files, results=results)
    first, last = results.read_bytes().splitlines(keepends=True)
    results.write_bytes(first + last[:left])
    assert ran(files, results=results) == 1
    assert costs(map(json.loads, results.read_text().splitlines())) == costs(whole)


@pytest.mark.parametrize("text", ["a,b\n1,2\n", "notes", '{"linsat_sweep": 2}\n{"lin'])
def test_any_other_file_is_left_alone(files, results, text):
    results.write_text(text)
    with pytest.raises(linsat.InvalidError, match="results.jsonl"):
        linsat.sweep(files, results=results)
    assert results.read_text() == text


def test_results_of_version_1_open_and_later_ones_are_refused(files, results, root):
    old = (root / "tests/surface/stored/1/sweep.jsonl").read_text()
    results.write_text(old)
    [row] = linsat.sweep(files[0], results=results)
    assert results.read_text().startswith(old) and row["error"] is None
    assert json.loads(old).keys() - row.keys() == {"linsat_sweep", "key"}
    results.write_text(old.replace('"linsat_sweep": 1', '"linsat_sweep": 999'))
    with pytest.raises(linsat.InvalidError, match="the format is 999"):
        linsat.sweep(files[0], results=results)


def test_two_processes_do_not_share_a_results_file(files, results, python):
    script = """
        import sys, linsat
        try:
            linsat.sweep(sys.argv[1], results=sys.argv[2])
        except linsat.IoError as error:
            print(error)
    """
    said = []
    linsat.sweep(
        files[0], results=results, progress=lambda _: said.append(python(script, files[0], results))
    )
    assert "another sweep" in said[0]


def test_what_has_changed_is_not_taken_for_done(files, results, tmp_path, binary):
    rules, formulas = tmp_path / "mine.rules", tmp_path / "mine.cost"
    rules.write_text("")
    formulas.write_text("version 1\ndefault = 1")
    options = {"costs": formulas, "rule_sets": {"mine": rules}, "results": results}
    assert [ran(files, **options), ran(files, **options)] == [2, 0]
    files[1].write_text(binary("mulf", "tensor<8xf32>"))
    assert ran(files, **options) == 1
    rules.write_text("(rule mine :fp strict (addi (subi ?a ?b) ?b) ?a)")
    assert ran(files, **options) == 2
    formulas.write_text("version 1\ndefault = 2")
    assert ran(files, **options) == 2
    for change in ({"fp": "strict"}, {"disable": "commute"}, {"repeat": 1}, {"node_limit": 9}):
        assert ran(files, **options, **change) == 2
    assert ran(files, **options) == 0


SCRIPT = """
import dataclasses, functools, sys, numpy as np, linsat
PEAK = 100
RATES = np.array([1.0, 2.0])
def helper(op, scale=3):
    return op.flops / PEAK * scale if op.kind in {"contract", "map", "reduce"} else RATES[1]
@dataclasses.dataclass(frozen=True)
class Model:
    weight = 4
    bias: float
    @functools.cache
    def __call__(self, op):
        return (lambda: helper(op))() * self.weight + self.bias
linsat.sweep(sys.argv[1], costs=Model(5), results="results.jsonl", progress=print)
"""


def test_a_cost_function_counts_by_what_it_computes(files, python):
    assert python(SCRIPT, files[1], PYTHONHASHSEED="1").endswith("done\n")
    assert python("kind = 'unrelated'\n" + SCRIPT, files[1], PYTHONHASHSEED="2") == ""
    edits = [
        ("100", "101"),
        ("2.0", "2.5"),
        ("=3", "=6"),
        ("= 4", "= 7"),
        ("(5)", "(8)"),
        ("/", "*"),
    ]
    for old, new in edits:
        assert python(SCRIPT.replace(old, new), files[1]).endswith("done\n"), old


def scaled(op, factor):
    return factor * op.flops


def logged(function):
    return functools.wraps(function)(lambda *arguments: function(*arguments))


class Machine:
    def __init__(self, factor):
        self.factor = factor

    @logged
    def cost(self, op):
        return self.factor * op.flops


@pytest.mark.parametrize(
    "model",
    [
        lambda factor: functools.update_wrapper(functools.partial(scaled, factor=factor), scaled),
        lambda factor: Machine(factor).cost,
    ],
)
def test_a_wrapper_counts_by_its_state(files, results, model):
    assert [ran(files[1], costs=model(it), results=results) for it in (1, 1, 2)] == [1, 0, 1]


def test_another_build_of_linsat_runs_the_cases_again(files, results, monkeypatch):
    assert ran(files[1], results=results) == 1
    monkeypatch.setattr("linsat._sweep.study._build", lambda: "another")
    assert ran(files[1], results=results) == 1


@pytest.mark.parametrize(
    ("statement", "path"),
    [("import profile as rates", "profile.py"), ("from mine import rates", "mine/rates.py")],
)
def test_a_module_of_the_user_counts_by_its_code(files, python, tmp_path, statement, path):
    (tmp_path / "mine").mkdir()
    script = f"""
        import sys, linsat
        def late(op):
            {statement}
            return rates.cost(op)
        linsat.sweep(sys.argv[1], costs=late, results="results.jsonl", progress=print)
    """
    printed = []
    for factor in (1, 1, 20):
        (tmp_path / path).write_text(f"def cost(op): return {factor} * op.flops")
        printed.append(python(script, files[1]).endswith("done\n"))
    assert printed == [True, False, True]


def test_threads_and_processes_give_the_serial_costs(files):
    axes = {
        "costs": ["machine", "bytes"],
        "rule_sets": {"few": linsat.Rules().only("contractions")},
    }
    serial = costs(linsat.sweep(files, **axes))
    spawn = multiprocessing.get_context("spawn")
    for executor in (ThreadPoolExecutor(3), ProcessPoolExecutor(2, spawn)):
        with executor:
            assert costs(linsat.sweep(files, executor=executor, **axes)) == serial
    rows = linsat.sweep(files, executor=executor)
    assert all("shutdown" in row["error"] for row in rows)


def test_a_dask_cluster_survives_the_loss_of_a_worker(files, results, tmp_path, need, monkeypatch):
    distributed = need("distributed")
    client_id, victim = os.getpid(), str(tmp_path / "victim")

    def fatal(op):
        """Kills the first worker that asks, in the middle of its case."""
        if os.getpid() != client_id:
            try:
                os.symlink(str(os.getpid()), victim)
                os.kill(os.getpid(), signal.SIGKILL)
            except FileExistsError:
                pass
        return op.flops

    (tmp_path / "mine.cost").write_text("version 1\ndefault = bytes")
    (tmp_path / "mine.rules").write_text("(rule mine :fp strict (addi (subi ?a ?b) ?b) ?a)")
    axes = {
        "costs": ["machine", "mine.cost", fatal],
        "extractors": ["default", "dag-greedy"],
        "rule_sets": {"mine": "mine.rules", "none": linsat.Rules.none()},
    }
    names = [path.name for path in files]
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path / "dask",
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        workers = client.run(os.getpid).values()
        # The workers stay in another folder, where these relative paths lead nowhere.
        monkeypatch.chdir(tmp_path)
        assert not any(client.run(os.path.exists, names[0]).values())
        executor = client.get_executor(pure=False)
        rows = linsat.sweep(names, executor=executor, results=results, **axes)
        assert len(workers) == 2 and int(os.readlink(victim)) in workers
        assert int(os.readlink(victim)) not in client.run(os.getpid).values()

    assert len(rows) == 24 and all(row["cpu"] and row["error"] is None for row in rows)
    assert costs(rows) == costs(linsat.sweep(names, **axes))
    assert ran(names, results=results, **axes) == 0
