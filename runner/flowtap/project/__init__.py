"""The project file, the environment and the flags, and the flows and settings that they give."""

from flowtap.project.env_files import with_dotenv
from flowtap.project.loader import blank_flow, hook_flow, load_flow, parse_steps
from flowtap.project.project import PROJECT_FILE, Batch, Flags, Project, load_batch, load_project
from flowtap.project.resolver import output_path, settings_for

__all__ = [
    "PROJECT_FILE", "Batch", "Flags", "Project", "blank_flow", "hook_flow", "load_batch", "load_flow", "load_project",
    "output_path", "parse_steps", "settings_for", "with_dotenv",
]  # fmt: skip
