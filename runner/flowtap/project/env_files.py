"""Reading `.env` files."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import parse_stream

from flowtap.errors import FlowError
from flowtap.flow.model import Position, Problem
from flowtap.flow.problems import quoted
from flowtap.flow.reader import CUT_BY_COMMENT


def with_dotenv(environment: Mapping[str, str], folders: Iterable[Path], *, override: bool) -> dict[str, str]:
    """The environment with each folder's `.env` added. A later folder's wins over an earlier one's."""
    loaded: dict[str, str] = {}
    for path in dict.fromkeys(folder / ".env" for folder in folders):
        try:
            # As in Midscene, a value is never expanded, so a password may hold "${".
            values = dotenv_values(path, encoding="utf-8-sig", interpolate=False)
        except UnicodeDecodeError:
            raise FlowError(f"{path}: cannot decode the file; save it as UTF-8") from None
        except OSError as error:
            raise FlowError(f"{path}: cannot read the file: {error.strerror}") from None
        loaded |= {name: value for name, value in values.items() if value is not None}
    return {**environment, **loaded} if override else {**loaded, **environment}


def cut_values(
    folders: Iterable[Path], environment: Mapping[str, str], is_secret: Callable[[str], bool]
) -> Iterator[Problem]:
    """A warning for each value in use that a " #" cuts short. The files have been read before."""
    for path in filter(Path.is_file, dict.fromkeys(folder / ".env" for folder in folders)):
        with path.open(encoding="utf-8-sig") as file:
            bindings = list(parse_stream(file))
        for name, value, original, _error in bindings:
            kept, _, rest = original.string.strip().partition(" #")
            if not (name and value and environment.get(name) == value and kept.endswith(value)):
                continue
            if CUT_BY_COMMENT.match(rest):
                used = f"its first {len(value)} characters" if is_secret(name) else quoted(value)
                line = original.line + original.string[: original.string.index(name)].count("\n")
                message = f'" #" starts a comment, so {name} is {used}; put quotes around it to keep the rest'
                yield Problem(Position(path, line, 1), message, warning=True)
