"""YAML files into typed, validated flows, and the settings that hold for them."""

from flowtap.flow.batch import Batch, load_batch
from flowtap.flow.loading import load_flow, parse_steps
from flowtap.flow.model import Flow, Problem
from flowtap.flow.problems import InvalidFile
from flowtap.flow.project import PROJECT_FILE, Flags, Project, load_project
from flowtap.flow.references import unknown_variables, variable_names
from flowtap.flow.resolving import output_path, settings_for

__all__ = [
    "PROJECT_FILE",
    "Batch",
    "Flags",
    "Flow",
    "InvalidFile",
    "Problem",
    "Project",
    "load_batch",
    "load_flow",
    "load_project",
    "output_path",
    "parse_steps",
    "settings_for",
    "unknown_variables",
    "variable_names",
]
