"""Asking a model for one JSON reply that fits a schema. The SDKs load only when a model is called."""

from flowtap.llm.api import ImagesRefused
from flowtap.llm.models import ModelClient, Models
from flowtap.llm.prompts import Prompt
from flowtap.llm.replies import BadReply
from flowtap.llm.tokens import count_tokens

__all__ = ["BadReply", "ImagesRefused", "ModelClient", "Models", "Prompt", "count_tokens"]
