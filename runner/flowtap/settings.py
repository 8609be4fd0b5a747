"""Everything that can be set, with its default. The layers above fill these in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from flowtap.screen.view import ViewOptions

if TYPE_CHECKING:
    from flowtap.driver import Driver

Mode = Literal["auto", "replay", "record", "live"]
ModelRole = Literal["planning", "insight", "manager"]

LOCAL_HOSTS = ("127.0.0.1", "localhost", "::1")


@dataclass(frozen=True)
class ModelSettings:
    provider: str  # "openai", "anthropic" or a preset
    name: str
    base_url: str | None = None
    api_key: str | None = field(default=None, repr=False)
    timeout_s: float = 180
    retries: int = 3
    temperature: float | None = None
    reasoning_effort: str | None = None
    proxy: str | None = field(default=None, repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    extra_body: Mapping[str, Any] = field(default_factory=dict)
    bind_schema: bool = True  # False describes the reply in the prompt alone


@dataclass(frozen=True)
class DeviceSettings:
    """What every platform's devices have. Each platform extends it with options of its own."""

    serial: str | None = None
    host: str | None = None  # of the server through which the device is reached
    port: int | None = None
    hide_keyboard: bool = True
    platform: str = ""  # its key in the registry
    driver: "Callable[[], Driver] | None" = None  # the user's own, which takes the place of the platform's
    # Whether an address may be given a secret or the flow's headers. Without it, any may.
    is_trusted_site: Callable[[str], bool] | None = field(default=None, compare=False, kw_only=True)


@dataclass(frozen=True)
class Limits:
    replans: int = 20  # N allows N + 1 plans, as in Midscene
    check_ms: int = 3000  # how long a false check is read again
    find_ms: int = 3000  # how long a missing target is waited for
    load_ms: int = 15_000  # the same, while the screen is empty or shows a spinner
    effect_ms: int = 5000  # how long an action may take to change the screen
    scroll_ms: int = 30_000
    history_tokens: int = 300
    flow_s: float = 1800
    model_calls: int | None = None  # for the whole run


@dataclass(frozen=True)
class Settings:
    mode: Mode = "auto"
    judge: bool = False  # in replay, let a model answer the checks and queries that cannot be recorded
    seed: int | None = None  # for generated values; None is a new one for each run
    rules: bool = True
    reuse: bool = True  # of other flows' recordings
    model: ModelSettings | None = None
    role_models: Mapping[ModelRole, ModelSettings] = field(default_factory=dict)
    prompts: Path | None = None
    send_screenshots: bool = True
    keep_screenshots: Literal["all", "failures", "none"] = "all"
    shorten_sleeps: bool = False
    context: str = ""  # background for planned actions
    device: DeviceSettings = field(default_factory=DeviceSettings)
    limits: Limits = field(default_factory=Limits)
    ui_state: ViewOptions = field(default_factory=ViewOptions)
