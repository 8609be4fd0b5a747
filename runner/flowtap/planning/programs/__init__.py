"""Goals that depend on data: stating one as a program, checking that against the run, and replaying it."""


class NoFit(Exception):
    """The screen does not hold what an instruction needs. The message says what, for a person or a model."""
