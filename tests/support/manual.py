"""The manual's examples that name their file. As a program, it writes them into the folder that it is given."""

import re
import sys
from pathlib import Path

_PAGE = Path(__file__).parents[2] / "docs/guide/python.md"
_EXAMPLE = re.compile(r"^```\w+(?:\n# | title=)(\w+\.\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def write_examples(folder):
    text = _PAGE.read_text("utf-8")
    examples = _EXAMPLE.findall(text)
    assert text.count("```python") == sum(name.endswith(".py") for name, _ in examples), "one names no file"
    for name, code in examples:
        (folder / name).write_text(code, "utf-8")


if __name__ == "__main__":
    write_examples(Path(sys.argv[1]))
