"""Asking a model server one small question."""

from flowtap.llm import Models, Prompt
from flowtap.llm.replies import INTEGER, record
from flowtap.settings import Settings
from flowtap.stop import Stop

SCHEMA = record(pick={**INTEGER, "minimum": 1})
PROMPT = Prompt("Pick an element.", "Which one is the cart?")
GOOD = {"pick": 2}


class Unhurried(Stop):
    """Notes each wait instead of waiting."""

    def __init__(self):
        super().__init__()
        self.waits = []

    def sleep(self, seconds):
        self.waits.append(seconds)


def session_on(server, provider="openai", stop=None, **changes):
    return Models(Settings(model=server.settings(provider, **changes))).client(stop or Unhurried())


def ask(session, prompt=PROMPT, role="planning", schema=SCHEMA):
    return session.ask(role, prompt, schema, lambda reply: reply["pick"])
