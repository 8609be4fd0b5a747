"""The top level of a flow file, and the errors for files that are not flows."""

from flowtap.device.registry import PLATFORMS, platform_of
from flowtap.flow.model import Problem
from flowtap.flow.nodes import Node
from flowtap.flow.problems import InvalidFile, near_match, quoted
from flowtap.flow.reading import Reading
from flowtap.flow.schema import schema

_MIDSCENE_PLATFORMS = {
    **dict.fromkeys(("web", "page", "browser", "target"), "the web"),
    "ios": "iOS",
    "harmony": "HarmonyOS",
    "computer": "a desktop",
    "interface": "a custom interface",
}


def checked_outline(reading: Reading, root: Node) -> Node:
    """Everything but the steps, checked. A file that is something else altogether gets that one message."""
    if problem := _why_no_flow(reading.document.root):
        raise InvalidFile([*reading.problems, problem])
    return reading.checked(root, schema("flow.schema.json#"), "the flow", lenient=True)[0]


def _why_no_flow(root: Node) -> Problem | None:
    if root.value is None:
        return Problem(root.at, 'the file is empty; a flow needs "tasks"')
    if not isinstance(root.value, dict):
        return Problem(root.at, f'a flow is a mapping with "{platform_of().section}" and "tasks" at the top level')
    for key, at in root.keys.items():
        if key in _MIDSCENE_PLATFORMS and key not in PLATFORMS:
            runs = " and ".join(platform.name for platform in PLATFORMS.values())
            return Problem(
                at, f"{quoted(key)} makes this a flow for {_MIDSCENE_PLATFORMS[key]}; flowtap runs {runs} flows only"
            )
    if "tasks" in root.keys:
        return None
    for key, node in root.entries.items():
        if "tasks" in node.keys:
            return Problem(node.keys["tasks"], f'"tasks" is indented under {quoted(key)}; move it to the top level')
    if "cases" in root.keys:
        return Problem(
            root.keys["cases"], 'this is the "cases" format of midscene-test; flowtap runs the "tasks" format'
        )
    if "files" in root.keys:
        return Problem(root.keys["files"], "this is a batch file, not a flow; give it with --config")
    for key, at in root.keys.items():
        if hint := near_match(key, ["tasks"]):
            return Problem(at, f"unknown key {quoted(key)}{hint}")
    return Problem(root.at, 'the flow needs "tasks"')
