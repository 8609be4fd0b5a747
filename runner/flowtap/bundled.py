"""Where the schemas, prompts and examples are: inside the wheel, or else in the checkout."""

from importlib import resources
from pathlib import Path


def bundled(relative: str) -> Path:
    packaged = Path(str(resources.files("flowtap"))) / "_data"
    return (packaged if packaged.is_dir() else Path(__file__).parents[2]) / relative
