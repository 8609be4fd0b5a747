"""Reading a query's answer from the screen, by a description that a lock file stores."""

from flowtap.screen.queries.extractor import Extractor

__all__ = ["Extractor"]
