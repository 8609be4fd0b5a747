"""Checking an expression and running it in Jinja's sandbox. It has no loops, and each call's result is bounded."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import DecimalException
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError, Undefined, nodes
from jinja2.environment import TemplateExpression
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.visitor import NodeTransformer

from flowtap.errors import FlowError
from flowtap.expressions import Sources, operators
from flowtap.expressions.functions import FUNCTIONS, Fake, Functions

LONGEST_SOURCE = 1000
_VALUES = ("today", "now", "fake")
_DATE_PARTS = ("year", "month", "day", "hour", "minute", "second", "strftime")
_TEXT_METHODS = ("lower", "upper", "title", "strip", "split", "startswith", "endswith")
_FILTER_NAMES = {"length": "len", "count": "len", "string": "text", "float": "number"}  # Jinja's names for them


class _Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset(operators.ARITHMETIC)
    intercepted_unops = frozenset("+-")

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        return operators.calculate(operator, left, right)

    def call_unop(self, context: Context, operator: str, arg: Any) -> Any:
        return operators.calculate(operator, 0, arg)

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, Fake):
            return obj.provider(attribute)
        if attribute in _DATE_PARTS and isinstance(day := operators.as_date(obj), date):
            return getattr(day, attribute)
        if isinstance(obj, str) and attribute in _TEXT_METHODS:
            return getattr(obj, attribute)
        return self.getitem(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, Undefined):
            return obj
        key = argument if isinstance(argument, str | slice) else operators.as_data(argument)
        try:
            return obj[key]
        except (LookupError, TypeError):
            return self.undefined(f"{operators.described(obj)} has no part called {key}")

    def call(self, context: Context, function: Any, /, *given: Any, **named: Any) -> Any:
        for each in (*given, *named.values()):
            bool(each)  # a missing value raises
        return operators.bounded(super().call(context, function, *given, **named))


class _Checker(NodeTransformer):
    """Notes the names that are used, and routes comparisons, `~` and filters to our own functions."""

    def __init__(self) -> None:
        self.variables: dict[str, bool] = {}
        self.built_ins: set[str] = set()
        self._guarded: set[str] = set()

    def visit_Name(self, node: nodes.Name) -> nodes.Node:
        if node.name == "null":
            return nodes.Const(None)
        self.built_ins |= {node.name} & {*_VALUES}
        self.variables[node.name] = node.name not in (*_VALUES, *self._guarded)
        return node

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        if node.dyn_args or node.dyn_kwargs:
            raise ValueError("* and ** cannot spread arguments")
        if not isinstance(node.node, nodes.Name):
            return self.generic_visit(node)
        if (name := node.node.name) not in FUNCTIONS:
            close = get_close_matches(name, FUNCTIONS, 1)
            raise ValueError(f"there is no function {name}" + (f"; did you mean {close[0]}?" if close else ""))
        self.built_ins.add(name)
        return self._call(name, node.args, node.kwargs)

    def visit_Filter(self, node: nodes.Filter) -> nodes.Node:
        assert node.node is not None
        if node.name == "default":
            return self._guarding(node, node.node)
        name = _FILTER_NAMES.get(node.name, node.name)
        if name in _TEXT_METHODS:
            method = nodes.Getattr(node.node, name, "load")
            return self.visit_Call(nodes.Call(method, node.args, node.kwargs, node.dyn_args, node.dyn_kwargs))
        given = [node.node, *node.args]
        return self.visit_Call(nodes.Call(nodes.Name(name, "load"), given, node.kwargs, node.dyn_args, node.dyn_kwargs))

    def visit_Test(self, node: nodes.Test) -> nodes.Node:
        if node.name not in ("defined", "undefined", "none"):
            raise ValueError(f'"is {node.name}" is not known; compare with ==')
        return self._guarding(node, node.node)

    def visit_CondExpr(self, node: nodes.CondExpr) -> nodes.Node:
        if node.expr2 is None:
            raise ValueError("an if needs its else")
        return self.generic_visit(node)

    def visit_Compare(self, node: nodes.Compare) -> nodes.Node:
        return self._call("compare", [node.expr, *(each for op in node.ops for each in (nodes.Const(op.op), op.expr))])

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        return self._call("join", node.nodes)

    def _guarding(self, node: nodes.Expr, subject: nodes.Expr) -> nodes.Node:
        while isinstance(subject, nodes.Getattr | nodes.Getitem):
            subject = subject.node
        self._guarded |= {subject.name} if isinstance(subject, nodes.Name) else set()
        return self.generic_visit(node)

    def _call(self, name: str, given: list[nodes.Expr], named: list[nodes.Keyword] | None = None) -> nodes.Node:
        function = nodes.Getitem(nodes.Name("_functions", "load"), nodes.Const(name), "load")
        return nodes.Call(function, list(map(self.visit, given)), list(map(self.visit, named or [])), None, None)


@dataclass(frozen=True)
class Compiled:
    source: str
    variables: Mapping[str, bool]
    built_ins: frozenset[str]
    _run: Callable[..., Any]

    def evaluate(self, values: Mapping[str, Any], sources: Sources) -> Any:
        sources = replace(sources, now=cache(sources.now))
        own: dict[str, Any] = {"fake": Fake(sources)}
        if self.built_ins & {"today", "now"} - values.keys():
            own |= {"today": sources.now().date(), "now": sources.now()}
        functions = {name: getattr(Functions(sources), name) for name in self.built_ins & FUNCTIONS}
        functions |= {"compare": operators.compare, "join": lambda *parts: "".join(map(operators.as_text, parts))}
        try:
            return operators.as_data(self._run({**own, **values, "_functions": functions}))
        except DecimalException:
            raise FlowError(f"{_shown(self.source)} cannot be worked out: the number is out of range") from None
        except (TemplateError, ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
            reason = str(error).replace("Functions.", "")
            raise FlowError(f"{_shown(self.source)} cannot be worked out: {reason}") from None


_SANDBOX = _Sandbox(undefined=StrictUndefined, optimized=False)
_SANDBOX.globals.clear()


@lru_cache(512)
def compiled(source: str) -> Compiled:
    """Raises FlowError."""
    try:
        if not 0 < len(source.strip()) <= LONGEST_SOURCE:
            raise ValueError(f"an expression has 1 to {LONGEST_SOURCE} characters")
        parser, checker = Parser(_SANDBOX, source, state="variable"), _Checker()
        parsed = parser.parse_expression()
        if not parser.stream.eos:
            extra = parser.stream.current.value
            raise ValueError(f"unexpected {extra!r}" + ("; compare with ==" if extra == "=" else ""))
        body = nodes.Assign(nodes.Name("result", "store"), checker.visit(parsed))
        template = _SANDBOX.from_string(nodes.Template([body]).set_lineno(1).set_environment(_SANDBOX))  # type: ignore[arg-type]
    except (TemplateSyntaxError, ValueError, SyntaxError) as error:
        reason = str(getattr(error, "message", error)).replace("end of template", "end")
        raise FlowError(f"{_shown(source)} is not a valid expression: {reason}") from None
    except (RecursionError, MemoryError):
        raise FlowError(f"{_shown(source)} is nested too deeply") from None
    return Compiled(source, checker.variables, frozenset(checker.built_ins), TemplateExpression(template, False))


def _shown(source: str) -> str:
    return f"`{source.strip()[:120]}`"
