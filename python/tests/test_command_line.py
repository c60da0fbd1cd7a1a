"""The command line that the package carries."""

import os
import signal
import subprocess
import sys
import sysconfig

import pytest

import linsat

SCRIPT = [os.path.join(sysconfig.get_path("scripts"), "linsat")]
MODULE = [sys.executable, "-m", "linsat"]


@pytest.fixture(params=[SCRIPT, MODULE], ids=["script", "module"])
def command(request):
    return request.param


def test_exit_statuses(command, binary, tmp_path):
    def run(*words, text=""):
        done = subprocess.run(
            [*command, *words], input=text, capture_output=True, text=True, check=False
        )
        assert "Traceback" not in done.stderr
        return done.returncode, done.stdout + done.stderr

    add, other = binary("addf", "f32"), tmp_path / os.fsdecode(b"not utf-8 \xff.mlir")
    other.write_text(binary("subf", "f32"))
    assert run("--version") == (0, f"linsat {linsat.__version__}\n")
    assert run("opt", "-", text=add) == (0, str(linsat.optimize(add).program))
    assert run("equiv", "-", other, text=add)[0] == 1
    assert run("opt", "-", text="func.func {")[0] == 2
    status, printed = run("opt")
    assert status == 2 and "Usage: linsat opt" in printed


def test_a_closed_pipe_is_no_error(command):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        [*command, "rules", "list"], stdout=writer, stderr=subprocess.PIPE, check=False
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_ctrl_c_ends_it_by_the_signal(command, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    # A shell that runs the tests in the background would have the signal ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen([*command, "opt", pipe], stderr=subprocess.PIPE)
    signal.signal(signal.SIGINT, previous)
    # This returns once the command has opened its input, for which it then waits.
    with open(pipe, "w"):
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1] == b""
    assert process.returncode == -signal.SIGINT
