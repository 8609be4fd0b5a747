"""Counting tokens with tiktoken, or estimating them while its vocabulary is missing."""

import contextlib
import math
import os
import tempfile
import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tiktoken import Encoding

_VOCABULARY = "o200k_base"
_CACHED_AS = "fb374d419588a4632f3f557e76b4b70aebbca790"  # tiktoken's name for that vocabulary's file
_LOAD_WAIT_S = 3
_BYTES_PER_TOKEN = 3.5

_loaded: "list[Encoding]" = []


def count_tokens(text: str) -> int:
    """Count tokens, or estimate them. It never downloads anything, and never fails."""
    _load_if_cached()
    if _loaded:
        return len(_loaded[0].encode_ordinary(text))
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)


def download_vocabulary() -> None:
    """Fetch the vocabulary in the background if it is missing. Nothing waits for it."""
    if not _is_cached():
        _loading()


@cache
def _load_if_cached() -> None:
    if _is_cached():
        # tiktoken replaces a damaged file by a download that has no timeout.
        _loading().join(_LOAD_WAIT_S)


@cache
def _loading() -> threading.Thread:
    def load() -> None:
        import tiktoken

        with contextlib.suppress(OSError, ValueError):
            _loaded.append(tiktoken.get_encoding(_VOCABULARY))

    thread = threading.Thread(target=load, daemon=True)
    thread.start()
    return thread


def _is_cached() -> bool:
    default = os.environ.get("DATA_GYM_CACHE_DIR", Path(tempfile.gettempdir(), "data-gym-cache"))
    return Path(os.environ.get("TIKTOKEN_CACHE_DIR", default), _CACHED_AS).is_file()
