"""The unit that follows a number in running text: "7 working days", "a 5-7 kg parcel"."""

import re

from postroom.language.numbers import Figure

ANY = "unit"
"""So many units of something may be so many of anything."""

_SPELLINGS = {
    "second": "seconds?|secs?",
    "minute": "minutes?|mins?",
    "hour": "hours?|hrs?|h",
    "day": "days?|nights?",
    "week": "weeks?|wks?",
    "month": "months?",
    "quarter": "quarters",
    "year": "years?|yrs?",
    "milligram": "milligrams?|mg",
    "gram": "grams?|g",
    "kilogram": "kilograms?|kilos?|kgs?",
    "tonne": "tonnes?|tons?",
    "pound": "lbs?",
    "ounce": "ounces?|oz",
    "centimetre": "centimet(?:re|er)s?|cm",
    "metre": "met(?:re|er)s?",
    "kilometre": "kilomet(?:re|er)s?|km",
    "inch": "inch(?:es)?",
    "foot": "foot|feet|ft",
    "mile": "miles?",
    "millilitre": "millilit(?:re|er)s?|ml",
    "litre": "lit(?:re|er)s?",
    "gallon": "gallons?",
    "degree": "degrees?|°[CF]?",
    "megabyte": "megabytes?|MB",
    "gigabyte": "gigabytes?|GB",
    "terabyte": "terabytes?|TB",
    "kilowatt_hour": "kWh",
    "megawatt_hour": "MWh",
    ANY: "units?",
}
_QUALITIES = (
    "business|working|work|calendar|consecutive|full|whole|clear|more|extra|further|additional|paid|unpaid|sick"
)
_QUALITIES += "|vacation|holiday|leave|personal"
_UNIT = re.compile(
    # In a range, the first number has the unit of the second.
    r"\)?(?:(?: ?[-–—] ?| to | or )\w{1,9})?"
    rf"[ -]{{0,2}}(?:(?:{_QUALITIES})[ -]){{0,2}}"
    rf"(?:{'|'.join(f'(?P<{unit}>{spelling})' for unit, spelling in _SPELLINGS.items())})(?!\w)",
    re.IGNORECASE,
)


def unit_after(text: str, figure: Figure) -> str:
    """Empty if there is none, or if the figure is money or a percentage."""
    found = None if figure.unit or figure.currencies else _UNIT.match(text, figure.end)
    return (found and found.lastgroup) or ""
