"""The one evaluator. It answers true, false or unsure."""

from collections.abc import Sequence
from dataclasses import replace

from flowtap.screen.checks.describing import describe
from flowtap.screen.checks.reading import Gone, Reader, Unclear
from flowtap.screen.checks.scene import Finding, Scene
from flowtap.screen.checks.simple_tests import decide
from flowtap.screen.checks.vocabulary import AllOf, AnyOf, Became, Not, Present, Simple, Test


def evaluate(test: Test, scene: Scene) -> Finding:
    """Variables must have been filled in."""
    match test:
        case AllOf():
            return _all_of([evaluate(part, scene) for part in test.of])
        case AnyOf():
            return _any_of(test, [evaluate(part, scene) for part in test.of])
        case Not():
            inner = evaluate(test.of, scene)
            truth = inner.truth if inner.truth is None or inner.subject_gone else not inner.truth
            return replace(inner, truth=truth, expected=describe(test))
        case Became():
            return _became(test, scene)
        case _:
            return examine(test, scene)[0]


def examine(test: Simple, scene: Scene) -> tuple[Finding, Reader]:
    """The finding, and the reader, which knows the very pieces of wording that it rests on."""
    reader = Reader(scene, getattr(test, "scope", "showing"))
    try:
        truth, seen = decide(test, reader)
        finding = Finding(truth, describe(test), seen)
    except Gone as gone:
        finding = Finding(False, describe(test), str(gone), subject_gone=not isinstance(test, Present))
    except Unclear as unclear:
        finding = Finding(None, describe(test), str(unclear), unread_list=unclear.unread_list)
    return replace(finding, evidence=tuple(dict.fromkeys(match.element for match in reader.read))), reader


def _all_of(findings: Sequence[Finding]) -> Finding:
    if false := [finding for finding in findings if finding.truth is False]:
        return _joined(False, false)
    if unsure := [finding for finding in findings if finding.truth is None]:
        return _joined(None, unsure)
    return _joined(True, findings)


def _any_of(test: AnyOf, findings: Sequence[Finding]) -> Finding:
    if true := next((finding for finding in findings if finding.truth), None):
        return true
    if unsure := [finding for finding in findings if finding.truth is None]:
        return replace(_joined(None, unsure), expected=describe(test))
    false = replace(_joined(False, findings), expected=describe(test))
    if not test.unseen:
        return false
    seen = f"{false.seen}; there is no test yet for: {'; '.join(test.unseen)}"
    return replace(false, truth=None, seen=seen, unseen_branch=True)


def _became(test: Became, scene: Scene) -> Finding:
    now = replace(evaluate(test.of, scene), expected=describe(test))
    if not now.truth:
        return now
    if scene.before is None:
        return replace(now, truth=None, seen="no action before this check")
    then = evaluate(test.of, Scene(scene.before))
    if then.truth:
        return replace(now, truth=False, seen=f"{now.seen}, as before the last action")
    if then.truth is None and not scene.before.blank:
        return replace(now, truth=None, seen=f"{then.seen} before the last action")
    return now


def _joined(truth: bool | None, findings: Sequence[Finding]) -> Finding:
    return Finding(
        truth,
        " and ".join(finding.expected for finding in findings),
        "; ".join(dict.fromkeys(finding.seen for finding in findings)),
        tuple(dict.fromkeys(element for finding in findings for element in finding.evidence)),
        unseen_branch=all(finding.unseen_branch for finding in findings),
        unread_list=next((finding.unread_list for finding in findings if finding.unread_list), None),
        subject_gone=any(finding.subject_gone for finding in findings),
    )
