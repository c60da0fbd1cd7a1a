"""Life in a Python process: threads, signals, forks, memory and imports."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import linsat


def test_eight_threads_call_one_function(root):
    attend = linsat.compile(root / "examples/linear_attention.mlir", threads=2)
    start = threading.Barrier(8)

    def work(seed):
        q, k, v = np.random.default_rng(seed).integers(-2, 3, (3, 2048, 64)).astype(np.float32)
        # Small integers, so that every order of summing is exact.
        expected = q @ (k.T @ v)
        start.wait()
        return all(np.array_equal(attend(q, k, v), expected) for _ in range(25))

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(8)))


@pytest.mark.parametrize("work", ["call", "optimize"])
def test_the_gil_is_released(python, chain, work):
    # With no forced switches, the other thread gets to run only if the GIL is given up.
    python(
        """
        import sys, threading, numpy as np, linsat
        function, program = linsat.compile(sys.argv[1]), linsat.Program(sys.argv[1])
        arguments = program.sample()
        work = {"call": lambda: function(*arguments), "optimize": lambda: linsat.optimize(program)}
        work[sys.argv[2]]()
        sys.setswitchinterval(1000)
        gate, ran = threading.Lock(), []
        gate.acquire()
        threading.Thread(target=lambda: ran.append(gate.acquire())).start()
        gate.release()
        while not ran:
            work[sys.argv[2]]()
        """,
        chain,
        work,
    )


@pytest.mark.parametrize("work", ["optimize", "compile", "explore", "equiv", "costs"])
def test_ctrl_c_stops_the_work(python, root, work):
    # The signal comes from another thread, once the work has begun. `progress` is a C function,
    # in which Python would not notice it.
    printed = python(
        """
        import os, queue, signal, sys, threading, linsat
        signal.signal(signal.SIGINT, signal.default_int_handler)
        work, model = getattr(linsat, sys.argv[1]), linsat.Program.open(sys.argv[2])
        other = [str(model).replace("arith.addf", "arith.subf")] * (work is linsat.equiv)
        news = queue.SimpleQueue()
        thread = threading.Thread(target=lambda: (news.get(), os.kill(os.getpid(), signal.SIGINT)))
        thread.start()
        try:
            work(model, *other, progress=news.put)
        except KeyboardInterrupt:
            thread.join()
            # A fork waits for the cancelled work, or else its child could not compile.
            if os.fork() == 0:
                print(linsat.compile("func.func @f(%x: i32) -> i32 { return %x : i32 }")(5))
                sys.exit()
            os.wait()
        """,
        work,
        root / "benches/workloads/graphs/minilm.mlir",
    )
    assert printed == "5\n"


def test_ctrl_c_stops_the_wait_for_work_that_never_ends(python):
    python("""
        import os, signal, threading, linsat
        signal.signal(signal.SIGINT, signal.default_int_handler)
        endless = linsat.Program('''func.func @f(%again: i1) {
          scf.while : () -> () { scf.condition(%again) } do { scf.yield }
          return
        }''')
        endless.interpret(False)
        try:
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            endless.interpret(True)
        except KeyboardInterrupt:
            raise SystemExit(0)
        raise SystemExit(1)
    """)


FORK = """
    import gc, os, sys, threading, warnings, numpy as np, linsat
    warnings.simplefilter("ignore", DeprecationWarning)
    text = open(sys.argv[1]).read()
    attend, x = linsat.compile(text, threads=4), np.ones((2048, 64), np.float32)
    is_right = lambda function: (function(x, x, x) == 2048 * 64).all()

    def in_child(check):
        if (child := os.fork()) == 0:
            os._exit(0 if check() else 1)
        assert os.waitpid(child, 0)[1] == 0
"""


def test_a_forked_child_calls_compiles_and_drops(python, root):
    script = """
    def check():
        global attend
        fresh = linsat.compile(text, threads=4, cache=False)
        answers = [is_right(attend), is_right(fresh)]
        del attend
        gc.collect()
        return all(answers) and is_right(fresh)

    assert is_right(attend)
    in_child(check)
    assert is_right(attend)
    """
    python(FORK + script, root / "examples/linear_attention.mlir")


def test_a_fork_beside_other_threads_never_hangs(python, root):
    script = """
    def call():
        while not over.is_set():
            attend(x, x, x)

    def is_refused():
        try:
            linsat.optimize(text)
        except linsat.UnsupportedError as error:
            return "spawn" in error.message and is_right(attend)

    over, begun = threading.Event(), threading.Event()
    threading.Thread(target=call, daemon=True).start()
    for _ in range(10):
        in_child(lambda: is_right(attend))
    stall = lambda news: (begun.set(), over.wait())
    threading.Thread(target=lambda: linsat.optimize(text, progress=stall), daemon=True).start()
    begun.wait()
    in_child(is_refused)
    over.set()
    """
    python(FORK + script, root / "examples/linear_attention.mlir")


@pytest.mark.parametrize(
    "work",
    ["add(1, 2)", "linsat.compile(chain, cache=False)", "linsat.optimize(chain, cost=slow)"],
)
def test_an_exit_beside_a_daemon_thread_is_clean(python, chain, binary, work):
    script = f"""
        import sys, threading, time, linsat
        add, chain = linsat.compile(sys.argv[1]), sys.argv[2]
        slow = lambda op: time.sleep(0.001) or 1
        def forever():
            while True:
                {work}
        threading.Thread(target=forever, daemon=True).start()
        time.sleep(0.1)
    """
    python(script, binary("addf", "f32"), chain)


def test_compiling_and_dropping_keeps_no_memory_or_threads(python, root):
    # The benchmark runs 10,000 cycles. These few catch a leak of a function or its threads.
    printed = python(
        """
        import runpy, sys
        cycles = runpy.run_path(sys.argv[1])
        for count in (20, 60):
            for number in range(count):
                cycles["cycle"](number)
            print(*cycles["usage"]())
        """,
        root / "benches/python/cycles.py",
    )
    (_, heap, *handles), (_, later_heap, *later_handles) = (
        map(int, line.split()) for line in printed.splitlines()
    )
    assert later_heap - heap < 60 * 4096
    # A thread that has been joined can still be listed for a moment.
    assert all(later < first + 10 for first, later in zip(handles, later_handles, strict=True))


def test_importing_loads_nothing_heavy(python):
    loaded = python("import sys, linsat; print(*sys.modules)").split()
    assert not {"torch", "torch_mlir", "onnx", "numpy", "pandas", "distributed"} & set(loaded)


def test_without_libllvm_only_compiling_fails_and_says_what_to_do(python, chain):
    script = """
        import sys, linsat
        linsat.optimize(sys.argv[1])
        try:
            linsat.compile(sys.argv[1])
        except linsat.IoError as error:
            print(error)
    """
    assert "install" in python(script, chain, LINSAT_LLVM="/no/such/libLLVM.so", PATH="").lower()
