"""The table under a "why": its parts, all the others, and the whole that they add up to."""

from postroom.plans.describe import join
from postroom.plans.explaining.parts import Part
from postroom.plans.explaining.why import Why
from postroom.plans.figures import Series
from postroom.services.writer.explaining.phrases import NO_FIGURE, markdown, plain, signed
from postroom.services.writer.shapes import beyond
from postroom.services.writer.words import Words, capital


def table_of(why: Why, words: Words) -> str:
    old, new, amount, percent = (why.change.parts[name] for name in ("old", "new", "amount", "percent"))
    is_a_ratio = bool(why.parts[0].weights)
    whole = Part({}, old.at(()), new.at(()), amount.at(()), percent.at(()), amount.at(()) if is_a_ratio else None)
    named = [(_label(part, words), part) for part in why.parts]
    named += [("All others", why.rest)] if why.rest else []
    sides = [_side(old, new, words), _side(new, old, words)]
    headings = [
        " and ".join(dict.fromkeys(words.axis(axis) for part in why.parts for axis in part.row)),
        *sides,
        *("change", "change in %"),
        *(f"weight, {side}" for side in sides),
        *("contribution", "part of the change"),
    ]
    rows = [
        [
            label,
            *map(plain, (part.old, part.new)),
            *map(signed, (part.change, None if is_a_ratio else part.percent)),
            *map(plain, part.weights or (None, None)),
            signed(part.contribution) if is_a_ratio else NO_FIGURE,
            plain(part.share),
        ]
        for label, part in (*named, ("Overall", whole))
    ]
    return markdown(headings, rows)


def _label(part: Part, words: Words) -> str:
    own, outside = (", ".join(words.cell(*pair) for pair in row.items()) for row in (part.row, part.outside or {}))
    return f"{own}, outside {outside}" if outside else own


def _side(side: Series, other: Series, words: Words) -> str:
    scope, against = side.frame.scope, other.frame.scope
    names = [words.cell(each.axis, name) for each in beyond(scope, against).keep for name in each.values]
    return capital(join(", ".join(names), words.period(scope) if scope.period != against.period else "") or "overall")
