"""The English of a measure's label: whether it names things that are counted, and one of them."""

import re

_PLURAL = r"[A-Za-z-]+[^\Wsiu]s"
_THINGS = re.compile(
    rf"(?:(?:total )?(?:number|count) of |total )?(?P<before>(?:[A-Za-z-]+ ){{0,2}}?)(?P<noun>{_PLURAL})"
    r"(?P<after> (?:[a-z]+ed|sold|sent|lost|won|made|paid|taken))?"
)
_NO_QUALITY = frozenset(
    {"average", "avg", "mean", "median", "highest", "lowest", "per", "of", "to", "by", "in", "with"}
)
_ENDINGS = ((r"(?<=[^aeiou]{2})ies$|(?<=[aeiou]r)ies$", "y"), (r"(?<=ss|ch|sh)es$|(?<=x)es$", ""), ("s$", ""))


def things(label: str, count: float = 2) -> str | None:
    """The words to follow a number: "late parcels" of "number of late parcels", and "item sold" for one.

    None for a label that cannot, such as "stock" or "days to settle".
    """
    found = _THINGS.fullmatch(label)
    if not found or _NO_QUALITY.intersection(found["before"].split()):
        return None
    noun = _singular(found["noun"]) if count == 1 else found["noun"]
    return f"{found['before']}{noun}{found['after'] or ''}"


def is_singular(label: str) -> bool:
    """Only if it plainly is, since "days to settle" and "sales per head" have their noun first."""
    return not any(re.fullmatch(_PLURAL, word) for word in label.split(" per ")[0].split())


def _singular(noun: str) -> str:
    return next(re.sub(ending, other, noun) for ending, other in _ENDINGS if re.search(ending, noun))
