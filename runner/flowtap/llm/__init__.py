"""Asking a model for one JSON reply that fits a schema. The SDKs load only when a model is called."""

from flowtap.llm.failures import ImagesRefused
from flowtap.llm.models import Models, ModelSession
from flowtap.llm.prompts import Prompt
from flowtap.llm.replies import BadReply
from flowtap.llm.tokens import count_tokens

__all__ = ["BadReply", "ImagesRefused", "ModelSession", "Models", "Prompt", "count_tokens"]
