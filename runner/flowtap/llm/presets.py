"""The providers that can be named before the colon in `--model`."""

from typing import Literal

from msgspec import Struct

# How a server is told the reply's shape: it enforces the schema, it promises any JSON, or the prompt alone says.
Binding = Literal["schema", "json", "prompt"]


class Preset(Struct, frozen=True):
    base_url: str
    key_variables: tuple[str, ...]
    url_variable: str | None = None
    api: Literal["openai", "anthropic"] = "openai"
    needs_key: bool = True
    binding: Binding = "schema"  # the best that it accepts
    cuts_prompts: bool = False  # drops the start of a long prompt instead of refusing it
    quota_is_per_minute: bool = False  # its 429 always passes, although it is worded as a lack of credit


PRESETS = {
    "openai": Preset("https://api.openai.com/v1", ("OPENAI_API_KEY",), "OPENAI_BASE_URL"),
    "anthropic": Preset("https://api.anthropic.com", ("ANTHROPIC_API_KEY",), "ANTHROPIC_BASE_URL", api="anthropic"),
    "gemini": Preset("https://generativelanguage.googleapis.com/v1beta/openai/", ("GEMINI_API_KEY", "GOOGLE_API_KEY")),
    "deepseek": Preset("https://api.deepseek.com", ("DEEPSEEK_API_KEY",), binding="json"),
    "ollama": Preset("http://localhost:11434/v1", ("OLLAMA_API_KEY",), needs_key=False, cuts_prompts=True),
    "openrouter": Preset("https://openrouter.ai/api/v1", ("OPENROUTER_API_KEY",)),
    "qwen": Preset(
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", ("DASHSCOPE_API_KEY",), quota_is_per_minute=True
    ),
}
