"""The `heacore` command. Tables go to standard output; everything else to standard error."""

import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from heacore.cli.app import serve
from heacore.cli.arguments import build_parser
from heacore.errors import AmbiguityError, InputError


def _execute(arguments: Namespace) -> None:
    if arguments.command == "app":
        return serve(arguments.port)
    from heacore.cli.commands import COMMANDS  # Not before: they load pandas.
    from heacore.export.tables import to_csv

    if (table := COMMANDS[arguments.command](arguments)) is not None:
        sys.stdout.write(to_csv(table))


def main(argv: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # Greek letters, on Windows too.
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
    except BrokenPipeError:  # As after `| head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
