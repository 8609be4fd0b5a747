"""The small programs of toybox and mksh, in their everyday forms."""

import getopt
import hashlib
import operator
import re
import time
from collections.abc import Callable
from functools import partial

from flowtap.virtual.shell.files import Files
from flowtap.virtual.shell.parsing import unescape
from flowtap.virtual.shell.process import Process, Program

_COMPARISONS = {"-eq": operator.eq, "-ne": operator.ne, "-lt": operator.lt, "-le": operator.le, "-gt": operator.gt}
_COMPARISONS["-ge"] = operator.ge


def utilities(files: Files, clock: Callable[[], float]) -> dict[str, Program]:
    on_files: dict[str, Callable[[Files, Process], int]] = {
        "cat": _cat,
        "chmod": _chmod,
        "grep": _grep,
        "head": _head_or_tail,
        "tail": _head_or_tail,
        "ls": _ls,
        "md5sum": _md5sum,
        "mkdir": _mkdir,
        "rm": _rm,
        "touch": _touch,
        "test": _test,
        "[": _test,
        "wc": _wc,
    }
    programs: dict[str, Program] = {
        "echo": _echo,
        "printf": _printf,
        "sleep": _sleep,
        "date": partial(_date, clock),
        "true": lambda _: 0,
        ":": lambda _: 0,
        "false": lambda _: 1,
        "whoami": lambda process: process.print("shell"),
        "pwd": lambda process: process.print("/"),
        **{name: partial(program, files) for name, program in on_files.items()},
    }
    return {name: partial(_minding_usage, program) for name, program in programs.items()}


def _minding_usage(program: Program, process: Process) -> int:
    try:
        return program(process)
    except getopt.GetoptError as error:
        return process.fail(f"{process.name}: Unknown option '{error.opt}' (see \"{process.name} --help\")")
    except (ValueError, IndexError, OverflowError, re.error):
        return process.fail(f'{process.name}: bad arguments (see "{process.name} --help")', status=2)


def _options(process: Process, known: str) -> tuple[dict[str, str], list[str]]:
    options, rest = getopt.gnu_getopt(list(process.args), known)
    return dict(options), rest


def _for_each(process: Process, paths: list[str], work: Callable[[str], object]) -> int:
    status = 0
    for path in paths:
        try:
            work(path)
        except OSError as error:
            status = process.fail(f"{process.name}: {path}: {error.strerror}")
    return status


def _filter(files: Files, process: Process, paths: list[str], change: Callable[[bytes], bytes]) -> int:
    if not paths:
        process.stdout(change(process.stdin.read()))
    return _for_each(process, paths, lambda path: process.stdout(change(files.read(path))))


def _echo(process: Process) -> int:
    """mksh's own, which reads backslash escapes unless told not to."""
    args, flags = list(process.args), ""
    while args and re.fullmatch("-[neE]+", args[0]):
        flags += args.pop(0)
    text = " ".join(args)
    process.stdout(((text if "E" in flags else unescape(text)) + ("" if "n" in flags else "\n")).encode())
    return 0


def _printf(process: Process) -> int:
    template, *values = process.args
    while True:
        text = re.sub("%[sd%]", lambda found: "%" if found[0] == "%%" else (values or [""]).pop(0), unescape(template))
        process.stdout(text.encode())
        if not values or not re.search("%[sd]", template.replace("%%", "")):
            return 0


def _sleep(process: Process) -> int:
    process.pause(float(process.args[0]))
    return 0


def _date(clock: Callable[[], float], process: Process) -> int:
    now = clock()
    form = process.args[-1].removeprefix("+") if process.args else "%a %b %d %H:%M:%S GMT %Y"
    nanoseconds = f"{int(now % 1 * 1e9):09d}"
    form = re.sub(r"%(\d?)N", lambda found: nanoseconds[: int(found[1] or 9)], form).replace("%s", str(int(now)))
    return process.print(time.strftime(form, time.gmtime(now)))


def _cat(files: Files, process: Process) -> int:
    return _filter(files, process, _options(process, "")[1], bytes)


def _head_or_tail(files: Files, process: Process) -> int:
    options, paths = getopt.gnu_getopt([re.sub(r"^-(\d+)$", r"-n\1", arg) for arg in process.args], "n:")
    count = int(dict(options).get("-n", 10))
    kept = slice(count) if process.name == "head" or not count else slice(-count, None)
    return _filter(files, process, paths, lambda data: b"".join(data.splitlines(keepends=True)[kept]))


def _wc(files: Files, process: Process) -> int:
    options, paths = _options(process, "lc")
    return _filter(files, process, paths, lambda data: b"%d\n" % (data.count(b"\n") if "-l" in options else len(data)))


def _grep(files: Files, process: Process) -> int:
    options, (pattern, *paths) = _options(process, "EFicovqm:")
    if "-F" in options:
        pattern = re.escape(pattern)
    elif "-E" not in options:  # in a basic pattern these are special only after a backslash
        pattern = re.sub(r"\\?[|+?(){}]", lambda found: found[0][1:] or f"\\{found[0]}", pattern)
    wanted = re.compile(pattern.encode(), re.IGNORECASE if "-i" in options else 0)
    found: list[bytes] = []

    def search(data: bytes) -> bytes:
        lines = [line for line in data.splitlines() if bool(wanted.search(line)) != ("-v" in options)]
        lines = lines[: int(options.get("-m", len(lines)))]
        found.extend(lines)
        if "-c" in options:
            return b"%d\n" % len(lines)
        shown = [each[0] for line in lines for each in wanted.finditer(line)] if "-o" in options else lines
        return b"" if "-q" in options else b"".join(line + b"\n" for line in shown)

    return 2 if _filter(files, process, paths, search) else int(not found)


def _ls(files: Files, process: Process) -> int:
    def show(path: str) -> None:
        is_file = files.find(path) and not files.is_folder(path)
        process.print(*([path] if is_file else files.names_in(path)))

    return _for_each(process, _options(process, "1a")[1] or ["/"], show)


def _md5sum(files: Files, process: Process) -> int:
    def show(path: str) -> None:
        process.print(f"{hashlib.md5(files.read(path), usedforsecurity=False).hexdigest()}  {path}")

    return _for_each(process, _options(process, "")[1], show)


def _mkdir(files: Files, process: Process) -> int:
    options, paths = _options(process, "p")
    return _for_each(process, paths, partial(files.make_folder, parents="-p" in options))


def _rm(files: Files, process: Process) -> int:
    options, paths = _options(process, "frR")
    doomed = [path for path in paths if "-f" not in options or files.find(path)]
    return _for_each(process, doomed, partial(files.remove, recursive="-r" in options or "-R" in options))


def _touch(files: Files, process: Process) -> int:
    return _for_each(process, _options(process, "")[1], lambda path: files.write(path, b"", append=True))


def _chmod(files: Files, process: Process) -> int:
    """Modes are not kept, so all that can fail is the path."""
    return _for_each(process, list(process.args[1:]), lambda path: files.is_folder(path) or files.read(path))


def _test(files: Files, process: Process) -> int:
    return int(not _holds(files, process.args[:-1] if process.name == "[" else process.args))


def _holds(files: Files, args: tuple[str, ...]) -> bool:
    match args:
        case () | (_,) | ("-n", _):
            return bool(args and args[-1])
        case ("-z", text):
            return not text
        case ("-e" | "-f" | "-d" | "-s" as kind, path):
            file = files.find(path)
            return file is not None and {"-e": True, "-f": file.data is not None, "-d": file.data is None}.get(
                kind, file.size > 0
            )
        case (left, "=" | "==" | "!=" as sign, right):
            return (left == right) != (sign == "!=")
        case (left, sign, right) if sign in _COMPARISONS:
            return bool(_COMPARISONS[sign](int(left), int(right)))
        case ("!", *rest):
            return not _holds(files, tuple(rest))
    raise ValueError
