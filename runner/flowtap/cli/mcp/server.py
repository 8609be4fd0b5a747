"""The MCP tools. Their docstrings are what the calling agent reads."""

import json
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib import resources
from importlib.metadata import version
from typing import Any, Literal

import yaml
from mcp.server.mcpserver import MCPServer
from mcp.types import CallToolResult, ContentBlock, ImageContent, TextContent, ToolAnnotations

from flowtap.cli.mcp.caller import Caller, Told
from flowtap.cli.mcp.workspace import Workspace
from flowtap.cli.options import Choices
from flowtap.errors import FlowtapError
from flowtap.formatting import printable

_ONLY_READS = ToolAnnotations(read_only_hint=True)


def server_for(choices: Choices, *, trust_hooks: bool = False) -> MCPServer[None]:
    """A server for the project in the working directory. It connects to a device only when a tool needs one."""
    caller, turn = Caller(), threading.Lock()
    workspace = Workspace(choices, caller, trust_hooks=trust_hooks)

    @asynccontextmanager
    async def lifespan(_: MCPServer[None]) -> AsyncIterator[None]:
        try:
            yield
        finally:
            caller.close()
            workspace.close()

    def told(ask: Callable[[], Told]) -> CallToolResult:
        with turn:  # a client may send several calls at once
            try:
                result, is_error = ask(), False
            except FlowtapError as error:
                result, is_error = Told(str(error)), True
            text = printable(workspace.hidden(result.text), keep="\n")
        content: list[ContentBlock] = [TextContent(type="text", text=text)]
        content += [ImageContent(type="image", data=each.base64, mime_type=each.media_type) for each in result.images]
        return CallToolResult(content=content, is_error=is_error)

    def work(job: Callable[[], Told]) -> CallToolResult:
        return told(lambda: caller.begin(job))

    skill = (resources.files("flowtap") / "templates/skill.md").read_text("utf-8")
    server = MCPServer(
        "flowtap",
        version=version("flowtap"),
        instructions=skill.split("---\n", 2)[2].strip(),
        lifespan=lifespan,
        log_level="WARNING",
    )

    @server.tool()
    def start(target: str) -> CallToolResult:
        """Begin a new flow, and drop the steps so far. `target` is a web address, or a phone app's name or id,
        which is restarted. With "", the flow begins where the project's settings say. Returns the screen."""
        return work(lambda: workspace.start(target))

    @server.tool(annotations=_ONLY_READS)
    def look(screenshot: bool = False) -> CallToolResult:
        """Show the whole screen, the steps so far and the variables. While work is going on, wait for that instead."""
        return told(
            lambda: caller.wait() if caller.is_busy else caller.begin(lambda: workspace.look(with_picture=screenshot))
        )

    @server.tool()
    def step(step: str | dict[str, Any] | list[str | dict[str, Any]]) -> CallToolResult:
        """Run a step and add it to the flow: plain words such as `tap "Cart"`, or a flow's step such as
        {"aiAssert": "the cart is empty"}, or a list of those. Returns the outcome and the screen, or a QUESTION."""
        if isinstance(step, list):
            step = [{"aiAct": each} if isinstance(each, str) else each for each in step]
        text = (
            step if isinstance(step, str) else yaml.safe_dump(step, allow_unicode=True, sort_keys=False, width=1 << 20)
        )
        return work(lambda: workspace.step(text))

    @server.tool()
    def answer(reply: dict[str, Any] | None = None) -> CallToolResult:
        """Answer the waiting QUESTION with an object that fits its schema. With no reply, stop the running work."""
        return told(lambda: caller.answer(None if reply is None else json.dumps(reply, ensure_ascii=False)))

    @server.tool()
    def save(path: str, name: str = "", leave_out: tuple[int, ...] = (), overwrite: bool = False) -> CallToolResult:
        """Write the steps so far as a flow, such as flows/cart.yaml, with its lock file. `name` says what it tests.
        `leave_out` has the numbers of steps that do not belong in it."""
        return work(lambda: workspace.save(path, name, leave_out, overwrite=overwrite))

    @server.tool()
    def run(paths: tuple[str, ...] = (), mode: Literal["replay", "auto", "record"] = "replay") -> CallToolResult:
        """Run these flow files, or all. `replay` uses no model, as in CI. `auto` asks you a QUESTION for each step
        that is new or no longer fits, and updates the lock file. `record` works every step out anew."""
        return work(lambda: workspace.run(paths, mode))

    @server.tool(annotations=_ONLY_READS)
    def validate(paths: tuple[str, ...] = ()) -> CallToolResult:
        """Check these flow files, or all, with no device, and list the steps that would not replay."""
        return work(lambda: workspace.validate(paths))

    @server.tool(annotations=_ONLY_READS)
    def explain() -> CallToolResult:
        """Explain the last failure of a step or a run: whose fault it is, what was tried, the log and the screen."""
        return told(workspace.explain)

    return server
