"""The server behind the `serve` option."""

import os
import threading
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO

from flowtap.errors import FlowError


class FolderServer(ThreadingHTTPServer):
    """Serves one folder on loopback. Hidden files, listings and links that lead outside it are refused."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise FlowError(f"serve: cannot find the folder {folder}")
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=os.path.realpath(folder)))
        self.origin = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.02], name="serve", daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: Any) -> None:
        """A browser drops requests whenever it leaves a page."""


class _Handler(SimpleHTTPRequestHandler):
    def send_head(self) -> BinaryIO | None:
        asked = Path(self.translate_path(self.path))
        if os.path.isdir(asked):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
            asked /= "index.html"
        # Another host's name can only have come here by DNS rebinding.
        is_local = self.headers.get("Host", "").partition(":")[0] in ("127.0.0.1", "localhost")
        if is_local and os.path.isfile(asked) and self._is_public(asked) and self._is_public(asked.resolve()):  # noqa: PTH113
            return super().send_head()
        self.send_error(HTTPStatus.NOT_FOUND)
        return None

    def _is_public(self, path: Path) -> bool:
        is_inside = path.is_relative_to(self.directory)
        return is_inside and not any(part.startswith(".") for part in path.relative_to(self.directory).parts)

    def log_message(self, *_: Any) -> None:
        pass
