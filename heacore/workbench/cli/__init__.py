"""The `heacore` command. Tables go to standard output; everything else to standard error."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import IO

from heacore.errors import AmbiguityError, InputError
from heacore.workbench.cli.app import serve
from heacore.workbench.cli.arguments import build_parser


class _Patient(io.TextIOWrapper):
    """Standard error that goes quiet once nobody listens, so that the work is still done and saved."""

    def write(self, text: str) -> int:
        try:
            super().write(text)
            self.flush()
        except OSError:
            _discard(self)
        return len(text)


def _discard(stream: IO[str]) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _print(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        _discard(sys.stdout)
        if not isinstance(error, BrokenPipeError):  # As after `| head`.
            raise InputError(f"The table could not be written: {error.strerror}.") from None


def _execute(arguments: Namespace) -> None:
    if arguments.command == "app":
        return serve(arguments.port)
    from heacore.workbench.cli.commands import COMMANDS  # Not before: they load pandas.
    from heacore.workbench.export.tables import to_csv

    if (table := COMMANDS[arguments.command](arguments)) is not None:
        _print(to_csv(table))


def main(argv: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Greek letters, on Windows too.
    if sys.__stderr__ and sys.stderr is sys.__stderr__:
        sys.stderr = _Patient(sys.__stderr__.buffer, encoding="utf-8", errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    try:
        _execute(arguments)
    except InputError as error:
        option = error.option if isinstance(error, AmbiguityError) else ""
        flags = "--basis and --balance" if option == "basis" else "--" + option.replace("_", "-")
        print(f"heacore: {error}" + (f" Use {flags}." if option else ""), file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
