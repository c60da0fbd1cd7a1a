"""The command line, as `linsat` or `python -m linsat`."""

import os
import signal
import sys

from . import _native


def main() -> int:
    """Runs the command line in a process that is set up as the native binary's is."""
    # Python's handler would only be noticed once the command is over.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A standard stream that is closed would give its number to the next file that is opened.
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if stream is None:
            os.open(os.devnull, os.O_RDWR)
    return _native.main(["linsat", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
