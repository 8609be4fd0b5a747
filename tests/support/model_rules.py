"""Requests that the hosted services are documented to refuse. Each function gives the reason, or None."""

OPENAI_FIELDS = {
    "model",
    "messages",
    "response_format",
    "temperature",
    "reasoning_effort",
    "max_completion_tokens",
    "stream",
}
ANTHROPIC_FIELDS = {"model", "messages", "max_tokens", "system", "output_config", "thinking", "metadata"}
ANTHROPIC_BOUNDS = {"minimum", "maximum", "minLength", "maxLength", "maxItems", "multipleOf"}


def openai_objection(request):
    is_qwen3 = request.body["model"].startswith("qwen3")
    if is_qwen3 and request.body.get("enable_thinking", True) and not request.body.get("stream"):
        return "parameter.enable_thinking must be set to false for non-streaming calls"
    if unknown := request.body.keys() - OPENAI_FIELDS - ({"enable_thinking"} if is_qwen3 else set()):
        return f"Unrecognized request arguments: {sorted(unknown)}"
    response_format = request.body.get("response_format", {})
    if response_format.get("type") == "json_object" and "json" not in request.text.lower():
        return "'messages' must contain the word 'json' to use 'response_format' of type 'json_object'"
    if response_format.get("type") != "json_schema":
        return None
    if "name" not in response_format["json_schema"] or request.schema.get("type") != "object":
        return "Invalid schema for response_format: it needs a name, and an object at its root"
    if not response_format["json_schema"].get("strict"):
        return None
    for part, depth in _parts(request.schema):
        if problem := _open_ended(part):
            return f"Invalid schema for response_format: {problem}"
        if set(part.get("properties", ())) != set(part.get("required", ())):
            return "Invalid schema for response_format: every property must be required"
        if part.keys() & {"allOf", "oneOf", "not", "if"} or depth > 10:
            return "Invalid schema for response_format: an unsupported keyword, or too deep"
    return None


def anthropic_objection(request):
    if unknown := request.body.keys() - ANTHROPIC_FIELDS:
        return f"Extra inputs are not permitted: {sorted(unknown)}"
    if "max_tokens" not in request.body or "anthropic-version" not in request.headers:
        return "max_tokens and anthropic-version are required"
    if request.body["messages"][-1]["role"] != "user" or not request.user.strip():
        return "The conversation must end with a user message that is not empty"
    if request.schema is None:
        return None
    parts = [part for part, _ in _parts(request.schema)]
    for part in parts:
        if problem := _open_ended(part) or sorted(part.keys() & ANTHROPIC_BOUNDS):
            return f"output_config.format.schema: {problem}"
    optional = sum(len(part.get("properties", ())) - len(part.get("required", ())) for part in parts)
    unions = sum("anyOf" in part or isinstance(part.get("type"), list) for part in parts)
    if optional > 24 or unions > 16 or _is_recursive(request.schema):
        return "output_config.format.schema: too many optional or union-typed fields, or it is recursive"
    return None


def _open_ended(part):
    if not part.keys() & {"type", "anyOf", "enum", "const", "$ref"}:
        return "every schema needs a type"
    if "object" in part.get("type", "") and part.get("additionalProperties") is not False:
        return "additionalProperties must be false"
    if "array" in part.get("type", "") and "items" not in part:
        return "an array needs items"
    return None


def _parts(schema, depth=1):
    yield schema, depth
    for part in (*schema.get("anyOf", ()), *schema.get("$defs", {}).values()):
        yield from _parts(part, depth)
    for part in (*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else ())):
        yield from _parts(part, depth + 1)


def _is_recursive(schema):
    def reaches_itself(part, through):
        names = {inner["$ref"].rpartition("/")[2] for inner, _ in _parts(part) if "$ref" in inner}
        return any(name in {"#", *through} or reaches_itself(schema["$defs"][name], {*through, name}) for name in names)

    return reaches_itself(schema, set())
