"""Choose a command, and turn what goes wrong into a plain message."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path

# Each is a module here with `add_arguments(parser)` and `run(arguments)`, imported when chosen.
_COMMANDS = {
    "cluster": "Cluster a file and write its rows with a cluster column.",
    "run": "Compute a saved scene again.",
    "assign": "Put new rows into a saved scene's clusters.",
    "experiment": "Run data sets × methods × parameters × seeds from a TOML file.",
}
_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    words = list(map(_with_hyphens, sys.argv[1:] if argv is None else argv))
    try:
        _run_plugins(words)
        if words and words[0] in _COMMANDS:
            return _run_command(words[0], words[1:])
        _open_app(words)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except ValueError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError:
        return _fail("There is not enough memory for this. Use fewer rows or features.")
    return 0


def _with_hyphens(word: str) -> str:
    """Messages and the library say n_clusters, so --n_clusters is --n-clusters."""
    name, sign, value = word.partition("=")
    return name.replace("_", "-") + sign + value if name.startswith("--") else word


def _plugin_flag() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("peakscope", add_help=False, allow_abbrev=False)
    effect = "run this file first, so that it can register methods"
    parser.add_argument("--plugin", type=Path, action="append", metavar="FILE.py", help=effect)
    return parser


def _run_plugins(words: list[str]) -> None:
    """Before the other flags are read, because they may name these methods and their settings."""
    for path in _plugin_flag().parse_known_args(words)[0].plugin or ():
        from peakscope.methods.outside.registering import run_plugin

        with redirect_stdout(sys.stderr):  # Standard output is for the result.
            run_plugin(path)


def _fail(message: str) -> int:
    from peakscope.cli.terminal import say

    say(f"peakscope: {message}")
    return 1


def _run_command(name: str, words: list[str]) -> int:
    command = import_module(f"peakscope.cli.{name}")
    parser = argparse.ArgumentParser(
        prog=f"peakscope {name}",
        description=_COMMANDS[name],
        allow_abbrev=False,
        parents=[_plugin_flag()],
    )
    parser.set_defaults(words=words)  # A command's flags may depend on its other arguments.
    command.add_arguments(parser)
    return int(command.run(parser.parse_args(words)) or 0)


def _open_app(words: list[str]) -> None:
    commands = "\n".join(f"  peakscope {name:<12}{effect}" for name, effect in _COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="peakscope",
        description="Open the app in a browser.",
        epilog=f"other commands, each with its own --help:\n{commands}",
        parents=[_plugin_flag()],
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="data to open it on")
    parser.add_argument("--port", type=_port, metavar="N", help="default: a free one")
    parser.add_argument("--host", metavar="ADDRESS", help="default: 127.0.0.1, this machine only")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    arguments = parser.parse_args(words)
    if arguments.version:
        print(f"peakscope {import_module('importlib.metadata').version('peakscope')}")
        return
    if arguments.file and not arguments.file.is_file():
        raise ValueError(f"There is no file {arguments.file}. See peakscope --help for commands.")
    from peakscope.cli.serve import serve

    serve(arguments.file, arguments.port, arguments.host)


def _port(text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) < 2**16):
        raise argparse.ArgumentTypeError("must be a number from 1 to 65535")
    return int(text)
