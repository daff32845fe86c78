"""The entry point: parses the command line and turns failures into one line each."""

import argparse
import io
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from segtrack_ros import __version__
from segtrack_ros.core.errors import InputError

COMMANDS = ("track", "demo", "eval", "weights")
FAILED, MISUSED, INTERRUPTED = 1, 2, 130
_INSTEAD_OF_TWICE = {
    "mask": "give each object its own colour or id in one mask, or use --marks",
    "strokes": "strokes mark one object; for several, use --marks",
    "start": "all marks are on one frame; for marks on several, use --marks",
}


class _Once(argparse.Action):
    """Stores an option's value, and refuses a second one, which would silently replace it."""

    def __call__(self, parser: argparse.ArgumentParser, args: argparse.Namespace, value: Any, _: Any = None) -> None:
        if vars(args).setdefault("_given", {}).setdefault(self.dest, value) != value:
            advice = _INSTEAD_OF_TWICE.get(
                self.dest, "give all its values after one" if self.nargs == "+" else "keep one"
            )
            raise argparse.ArgumentError(self, f"given twice; {advice}")
        setattr(args, self.dest, value)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.register("action", None, _Once)

    def error(self, message: str) -> NoReturn:
        self.exit(MISUSED, f"segtrack: error: {message} (see `{self.prog} --help`)\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="segtrack", description="Follow any object through a video at pixel accuracy.")
    parser.add_argument("--version", action="version", version=f"segtrack {__version__}")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        command = import_module(f"segtrack_ros.cli.{name}_command")
        command.add_parser(subparsers).set_defaults(run=command.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a path need not be in the terminal's encoding
    # `kill` and `timeout` close the output files as Ctrl-C does.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return args.run(args)
    except KeyboardInterrupt:
        print("segtrack: interrupted", file=sys.stderr)
        return INTERRUPTED
    except (InputError, OSError, MemoryError) as error:
        print(f"segtrack: error: {_one_line(error)}", file=sys.stderr)
        return FAILED
    finally:
        signal.signal(signal.SIGTERM, previous)


def _one_line(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(str(error).splitlines())


if __name__ == "__main__":
    sys.exit(main())
