"""The one evaluator. It answers true, false or unsure."""

from flowtap.screen.checks.scene import Finding, Scene
from flowtap.screen.checks.vocabulary import Test


def evaluate(test: Test, scene: Scene) -> Finding:
    return Finding(None, str(test), "not evaluated")
