"""The small language of a measure's `derived`: arithmetic over other measures, some of them moved in time.

formula := sum (("=" | "<>" | "<" | "<=" | ">" | ">=") sum)?
sum     := product (("+" | "-") product)*
product := atom (("*" | "/") atom)*
atom    := NUMBER | NAME | '"' NAME '"' | "-" atom | "(" formula ")" | FUNCTION "(" formula, ... ")"
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, cast

Pick = Literal["last", "first", "average"]
UNITS = {"day": (1, 0), "week": (7, 0), "month": (0, 1), "quarter": (0, 3), "year": (0, 12)}
"""Each in days and months."""
FUNCTIONS = {
    "abs": (1, 1),
    "round": (1, 2),
    "nullif": (2, 2),
    "if": (2, 3),
    "coalesce": (2, 20),
    "greatest": (2, 20),
    "least": (2, 20),
}
"""Each with its fewest and most arguments."""
WINDOWS = ("cumulative", "to_date", "rolling")
MOVES = ("offset", "at_start")

_PRECEDENCE = (("=", "<>", "<", "<=", ">", ">="), ("+", "-"), ("*", "/"))
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?(?!\w)"
_TOKEN = re.compile(rf'{_NUMBER}|\w+|"[^"]+"|<=|>=|<>|\S')
_MOST_TOKENS, _LONGEST_SPAN = 400, 3660


class FormulaError(ValueError):
    """Says what to change."""


@dataclass(frozen=True, slots=True)
class Step:
    """From the day that is asked about to the days whose rows count."""

    kind: str
    count: int = 0
    unit: str = ""
    pick: Pick = "last"
    """Which of a window's daily figures stands for a week or a month."""

    @property
    def days(self) -> int:
        return self.count * UNITS[self.unit][0] if self.count else 0

    @property
    def months(self) -> int:
        return self.count * UNITS[self.unit][1] if self.count else 0

    def __str__(self) -> str:
        span = f"{self.count} {self.unit}{'s' * (self.count > 1)}"
        words = {
            "offset": f"{span} earlier",
            "at_start": f"at the start of the {self.unit}",
            "rolling": f"over {span}",
            "to_date": f"{self.unit} to date",
            "cumulative": "to date",
        }
        return words[self.kind] + {"last": "", "first": " on the first day", "average": " on average"}[self.pick]


@dataclass(frozen=True, slots=True)
class Part:
    """Another measure."""

    measure: str
    steps: tuple[Step, ...] = ()
    """The outermost first."""
    is_strict: bool = False
    """Whether having no rows leaves it unknown, though it is a sum or a count."""

    @property
    def name(self) -> str:
        """The name under which a team computes it."""
        return f"{self.measure} ({', '.join(map(str, reversed(self.steps)))})" if self.steps else self.measure


@dataclass(frozen=True, slots=True)
class Call:
    """An operator or a function."""

    function: str
    arguments: tuple["Formula", ...]


Formula = float | Part | Call


def parse(text: str) -> Formula:
    tokens = _TOKEN.findall(text)
    if len(tokens) > _MOST_TOKENS:
        raise FormulaError(f"is longer than {_MOST_TOKENS} words and signs. Give a piece of it a measure of its own.")
    parser = _Parser(tokens)
    try:
        formula = parser.operation()
    except RecursionError:
        raise FormulaError("is nested too deeply.") from None
    parser.expect("", "an operator")
    return formula


def parts_in(formula: Formula) -> Iterator[Part]:
    if isinstance(formula, Part):
        yield formula
    for argument in formula.arguments if isinstance(formula, Call) else ():
        yield from parts_in(argument)


def under(steps: tuple[Step, ...], formula: Formula) -> Formula:
    """The formula at other dates, which is the formula of its parts at those dates."""
    if isinstance(formula, Call):
        return Call(formula.function, tuple(under(steps, each) for each in formula.arguments))
    if not isinstance(formula, Part):
        return formula
    if formula.steps and any(step.kind in WINDOWS for step in steps):
        raise FormulaError(f"takes a window of {formula.name}, which has dates of its own. Put the window inside.")
    return Part(formula.measure, (*steps, *formula.steps), formula.is_strict)


class _Parser:
    def __init__(self, tokens: list[str]) -> None:
        self._tokens = ["", *reversed(tokens)]

    def operation(self, level: int = 0) -> Formula:
        if level == len(_PRECEDENCE):
            return self._atom()
        formula = self.operation(level + 1)
        while self._tokens[-1] in _PRECEDENCE[level]:
            formula = Call(self._tokens.pop(), (formula, self.operation(level + 1)))
        return formula

    def expect(self, pattern: str, what: str) -> str:
        token = self._tokens[-1]
        if not re.fullmatch(pattern, token, re.IGNORECASE):
            raise FormulaError(f'has "{token}" where {what} should be.' if token else f"ends where {what} should be.")
        return self._tokens.pop()

    def _takes(self, token: str) -> bool:
        return self._tokens[-1] == token and bool(self._tokens.pop())

    def _atom(self) -> Formula:
        token = self.expect(rf'{_NUMBER}|\w+|".+"|[-(]', "a measure or a number")
        if re.fullmatch(_NUMBER, token):
            return float(token)
        if token == "-":
            return Call("*", (-1.0, self._atom()))
        if token != "(" and not self._takes("("):
            return Part(token.strip('"'))
        formula = self.operation() if token == "(" else self._call(token.lower())
        self.expect(r"\)", "a closing bracket")
        return formula

    def _call(self, function: str) -> Formula:
        if function not in (known := (*MOVES, *WINDOWS, *FUNCTIONS)):
            raise FormulaError(f"has the unknown function {function}. Known here: {', '.join(known)}.")
        arguments = [self.operation()]
        if function not in FUNCTIONS:
            return under((self._step(function),), arguments[0])
        while self._takes(","):
            arguments.append(self.operation())
        fewest, most = FUNCTIONS[function]
        if not fewest <= len(arguments) <= most:
            raise FormulaError(f"gives {function} too {'few' if len(arguments) < fewest else 'many'} arguments.")
        return Call(function, tuple(arguments))

    def _step(self, kind: str) -> Step:
        count, unit, pick = 0, "", "last"
        if kind != "cumulative":
            self.expect(",", "a comma")
            if kind in ("offset", "rolling"):
                count = int(self.expect(r"[1-9]\d{0,8}", "a length of time, as in 7 days,"))
            unit = self.expect(f"({'|'.join(UNITS)})s?", "day, week, month, quarter or year").lower().removesuffix("s")
        if kind in WINDOWS and self._takes(","):
            pick = self.expect("last|first|average", "last, first or average").lower()
        step = Step(kind, count, unit, cast(Pick, pick))
        if step.days + 30 * step.months > _LONGEST_SPAN:
            raise FormulaError("spans more than ten years.")
        return step
