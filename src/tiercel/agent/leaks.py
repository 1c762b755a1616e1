"""The scan for dates in what a model was sent. It shares no pattern with the blinding that it checks."""

import calendar
import re
from datetime import date

_MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november",
    "december",
)  # fmt: skip
_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTH = "|".join([*_MONTHS, "sept", *(month[:3] for month in _MONTHS)])
# These two are ordinary words as well, and count only beside a number.
_ALONE = "|".join(name for name in (*_MONTHS, *_DAYS) if name not in ("may", "march"))

_ANY_DATE = re.compile(
    r"(?<![\d.])(?:(?:19|20)\d\d[-/](?:0[1-9]|1[0-2])(?:[-/]\d\d)?|\d\d?([-/])\d\d?\1(?:19|20)\d\d)(?!\d)"
    r"|(?<![\d.])(?:\d\d?/\d\d?/\d\d|\d\d?\.\d\d?\.(?:19|20)\d\d|(?:19|20)\d\d\.\d\d\.\d\d)(?!\d)"
    r"|\d{6}[cp]\d{8}"
    rf"|(?<![a-z])(?:{_ALONE}|(?:{_MONTH})[-_ .]?\d+|\d\d?(?:st|nd|rd|th)?[-_ ]?(?:{_MONTH}))(?![a-z])",
    re.IGNORECASE,
)
_FUTURE = re.compile(r"\b[A-Z]{2,3}[FGHJKMNQUVXZ]\d\d?\b")
_DIGITS = re.compile(r"(?<![\d.])\d{6,19}(?!\d)")


def dates_in(text: str, day: date | None = None) -> list[str]:
    """Any date, weekday or symbol with an expiry in it; and bare digits that spell `day`, or a Unix time within it."""
    found = [match[0] for pattern in (_ANY_DATE, _FUTURE) for match in pattern.finditer(text)]
    if day:
        found += [digits for digits in _DIGITS.findall(text) if _spells(digits, day)]
    return found


def _spells(digits: str, day: date) -> bool:
    if len(digits) in (10, 13, 16, 19):
        return abs(int(digits[:10]) - calendar.timegm(day.timetuple())) < 2 * 86400
    return digits in (f"{day:%Y%m%d}", f"{day:%y%m%d}", f"{day:%m%d%Y}", f"{day:%d%m%Y}")
