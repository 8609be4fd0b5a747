"""A step's arguments, wherever Midscene lets them stand: as the value, beside the key, or nested under it."""

from typing import Any, NoReturn, TypedDict

from flowtap.actions import Described, Exact
from flowtap.flow.document import YamlNode
from flowtap.flow.model import Position
from flowtap.flow.problems import quoted
from flowtap.flow.reader import FileReader
from flowtap.variables import escaped

_EXACT = ("id", "text", "index")


class Unusable(Exception):
    """The step cannot be built. Its problem has been noted."""


class Placed(TypedDict):
    at: Position
    source: str


class Worded(Placed):
    context: str | None
    images: tuple[tuple[str, str], ...]
    cacheable: bool
    send_screenshot: bool
    files: tuple[str, ...]
    files_folder: str | None


class Arguments:
    def __init__(self, reader: FileReader, step: YamlNode, key: str) -> None:
        self.reader = reader
        self.key = key
        self.at = step.keys[key]
        self.value = step.entries[key]
        self.options = {name: node for name, node in step.entries.items() if name != key}
        self._source = reader.document.source(step)

    def flatten(self) -> None:
        """Bring the options nested under the key, and under a target, up beside the others."""
        if isinstance(self.value.value, dict):
            self._adopt(self.value.entries)
            self.value = YamlNode(self.value.at, None)
        if exact := {name: self.options.pop(name) for name in _EXACT if name in self.options}:
            self._adopt({"locate": YamlNode(next(iter(exact.values())).at, exact)})
        for name in ("locate", "prompt", "start", "end", "from", "to"):
            while name in self.options and isinstance((target := self.options[name]).value, dict):
                if not target.entries.keys().isdisjoint(_EXACT):
                    break
                for option, node in target.entries.items():
                    if option == "images" and option in self.options:
                        self.options[option] = YamlNode(node.at, self.options[option].items + node.items)
                    elif option != "prompt":
                        self.options.setdefault(option, node)
                self.options[name] = target.entries.get("prompt", YamlNode(target.at, None))

    def refuse(self, message: str, node: YamlNode | None = None) -> NoReturn:
        self.reader.error(node.at if node else self.at, f"{self.key} {message}")
        raise Unusable

    def get(self, name: str, default: Any = None) -> Any:
        return self.options[name].value if name in self.options else default

    def whole(self, name: str, default: int) -> int:
        number: float = self.get(name, default)
        return round(number)

    def text(self, name: str) -> str | None:
        return self.options[name].text if self.has(name) else None

    def has(self, name: str) -> bool:
        return name in self.options and not self.options[name].is_blank

    def required(self, name: str) -> Any:
        return self.get(name) if self.has(name) else self.refuse(f"needs {quoted(name)}")

    def main(self, *names: str) -> YamlNode | None:
        """The step's value, or the one option among these that stands for it."""
        given = [node for node in (self.value, *map(self.options.get, names)) if node and not node.is_blank]
        if len({node.text for node in given}) > 1:
            self.refuse(f"is given both {quoted(given[0].text)} and {quoted(given[1].text)}; keep one", given[1])
        return given[0] if given else None

    def words(self, what: str, *names: str) -> str:
        node = self.main(*names)
        return node.text.strip() if node else self.refuse(f"needs {what}, and it is empty")

    def path(self, what: str, *names: str) -> str:
        """The template of a file's whole path. It is written relative to the flow."""
        written = self.words(what, *names)
        is_whole = written.startswith(("${", "/"))
        return written if is_whole else f"{escaped(str(self.at.file.parent.absolute()))}/{written}"

    def target(self) -> Described | Exact | None:
        """The thing that the step acts on. As in Midscene, `locate` wins over the step's value."""
        node, located = self.main("prompt"), self.locator("locate")
        named = Described(node.text.strip()) if node else None
        if node and located and named != located:
            self.reader.warn(node.at, f'{self.key} acts on what "locate" names, and not on this')
        return located or named

    def required_target(self) -> Described | Exact:
        return self.target() or self.refuse("needs a target, and it is empty")

    def locator(self, name: str) -> Described | Exact | None:
        if not self.has(name):
            return None
        node = self.options[name]
        if not (parts := node.entries):
            return Described(node.text.strip())
        id_, text = (parts[key].text.strip() if key in parts else "" for key in ("id", "text"))
        if not (id_ or text) or "prompt" in parts:
            self.refuse('takes a target in words, or else by "id" or "text"', node)
        return Exact(id_, text, parts["index"].plain() if "index" in parts else None)

    def placed(self) -> Placed:
        return {"at": self.at, "source": self._source}

    def worded(self) -> Worded:
        images = self.options["images"].items if "images" in self.options else []
        files = self.options["fileChooserAccept"].listed() if self.has("fileChooserAccept") else []
        for name, reason in self.reader.platform.refused_options.items():
            if name in self.options:
                self.refuse(f"cannot have {name} here, since that {reason}", self.options[name])
        return {
            **self.placed(),
            "files": tuple(file.text for file in files),
            "files_folder": self.text("fileChooserAllowedDir"),
            "context": self.text("context"),
            "images": tuple((image.entries["name"].text, image.entries["url"].text) for image in images),
            "cacheable": self.get("cacheable", True),
            "send_screenshot": self.get("screenshotIncluded", True),
        }

    def _adopt(self, nested: dict[str, YamlNode]) -> None:
        for name, node in nested.items():
            if self.options.setdefault(name, node) is not node:
                self.refuse(f"is given {quoted(name)} twice, nested and beside it", node)
