"""Render a number with a spreadsheet format code (ECMA-376 part 1, 18.8.30 and 18.8.31).

The one library for this, `ssf`, was last released in 2020. Decimal and group separators, which a spreadsheet takes
from the system's locale, are `.` and `,`.
"""

import locale
import math
import operator
import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile, zip_longest
from typing import NamedTuple

lazy from babel import Locale, UnknownLocaleError

BUILT_IN_FORMATS = frozendict(
    {
        **{1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 12: "# ?/?"},
        **{13: "# ??/??", 15: "d-mmm-yy", 16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM"},
        **{20: "h:mm", 21: "h:mm:ss", 37: "#,##0;(#,##0)", 38: "#,##0;(#,##0)", 39: "#,##0.00;(#,##0.00)"},
        **{40: "#,##0.00;(#,##0.00)", 45: "mm:ss", 46: "[h]:mm:ss", 47: "mm:ss.0", 48: "##0.0E+0"},
        # These two follow the system's locale, which the file does not record.
        **{14: "yyyy-mm-dd", 22: "yyyy-mm-dd h:mm"},
    }
)
_MAX_CODE_LENGTH = 255
_TOKEN = re.compile(r'"[^"]*"?|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_DATE_TOKEN = re.compile(r"[ymdhs]+|\[(h+|m+|s+)\]|am/pm|a/p", re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|[<>=])\s*(-?\d+(?:\.\d+)?)\]")
_LOCALE = re.compile(r"\[\$[^-\]]*-(?:([\da-f]+)\]|([a-z]{2,3}\b))", re.IGNORECASE)
_COMPARISONS = frozendict(
    {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq, "<>": operator.ne}
)
_PLACEHOLDERS = frozendict({"0": "0", "#": "", "?": " "})
"""What each digit placeholder shows where the number has no digit."""
_ROUNDING = Context(prec=1200, rounding=ROUND_HALF_UP)


class _Section(NamedTuple):
    tokens: tuple[str, ...]
    condition: tuple[str, float] | None
    is_date: bool


def format_general(value: float) -> str:
    return f"{value:.15g}".upper()


def format_number(value: float, code: str, *, uses_1904_dates: bool = False) -> str:
    """A value that the code cannot show, such as a negative date, gets the General format."""
    if not math.isfinite(value) or not code or len(code) > _MAX_CODE_LENGTH:
        return format_general(value)
    section, has_minus = _select_section(_parse_sections(code), value)
    if section.is_date:
        try:
            text = _format_date(value, section.tokens, uses_1904_dates)
        except OverflowError:
            return format_general(value)
    else:
        text = _format_magnitude(Decimal(f"{abs(value):.15g}"), section.tokens)
        text = f"-{text.strip()}" if has_minus and re.search("[1-9]", text) else text
    return " ".join(filter(None, text.split(" ")))


@lru_cache(maxsize=512)
def _parse_sections(code: str) -> list[_Section]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    sections: list[_Section] = []
    for tokens in groups[:3]:
        match = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
        if "@" not in tokens or not sections:
            condition = (match[1], float(match[2])) if match else None
            sections.append(_Section(tuple(tokens), condition, any(map(_DATE_TOKEN.fullmatch, tokens))))
    return sections


def _select_section(sections: list[_Section], value: float) -> tuple[_Section, bool]:
    """Also return whether a minus sign is due: a section for negative numbers supplies its own."""
    defaults = [(">", 0.0), ("<", 0.0)] if len(sections) == 3 else [(">=", 0.0)] * (len(sections) - 1)
    for section, default in zip_longest(sections, defaults):
        if (condition := section.condition or default) is None:
            return section, value < 0 and (
                len(sections) == 1 or any(other_section.condition for other_section in sections)
            )
        if _COMPARISONS[condition[0]](value, condition[1]):
            return section, value < 0 and not (condition[0] in ("<", "<=") and condition[1] <= 0)
    return _Section(("General",), None, False), value < 0


def _render_literal(token: str) -> str:
    match token[0]:
        case '"':
            return token.strip('"')
        case "\\":
            return token[1:]
        case "_" | "*":
            return " "
        case "[":
            return token[2:-1].partition("-")[0] if token.startswith("[$") else ""
    return token


def _format_magnitude(value: Decimal, code: Sequence[str]) -> str:
    tokens = list(code)
    value = value.scaleb(2 * tokens.count("%"))
    if not any(token in _PLACEHOLDERS for token in tokens):
        general = format_general(float(value))
        return "".join(general if token.lower() in ("general", "@") else _render_literal(token) for token in tokens)
    if "/" in tokens and tokens[(slash := tokens.index("/")) - 1] in _PLACEHOLDERS:
        return _format_fraction(value, tokens[:slash], tokens[slash + 1 :])
    marker = next((index for index, token in enumerate(tokens) if token.upper() in ("E+", "E-")), None)
    if marker is None:
        return _format_decimal(value, tokens)
    mantissa = tokens[:marker]
    point = mantissa.index(".") if "." in mantissa else marker
    step, decimal_places = (
        sum(token in _PLACEHOLDERS for token in part) for part in (mantissa[:point], mantissa[point:])
    )
    step = max(step, 1)
    exponent = value.adjusted() // step * step if value else 0
    if _round_half_up(value.scaleb(-exponent), decimal_places) >= 10**step:
        exponent += step
    sign = "-" if exponent < 0 else tokens[marker][1].strip("-")
    suffix = _fill_integer(str(abs(exponent)), tokens[marker + 1 :])
    return f"{_format_decimal(value.scaleb(-exponent), mantissa)}{tokens[marker][0]}{sign}{suffix}"


def _round_half_up(value: Decimal, decimal_places: int) -> Decimal:
    return value.quantize(Decimal(1).scaleb(-decimal_places), context=_ROUNDING)


def _format_decimal(value: Decimal, code: list[str]) -> str:
    """A comma between placeholders groups thousands; one after the last placeholder divides by 1,000."""
    tokens: list[str] = []
    is_grouped = False
    for index, token in enumerate(code):
        if token != "," or not tokens or tokens[-1] not in _PLACEHOLDERS:
            tokens.append(token)
        elif "".join(code[index + 1 : index + 2]) in _PLACEHOLDERS:
            is_grouped = True
        else:
            value = value.scaleb(-3)
    point = tokens.index(".") if "." in tokens else len(tokens)
    decimal_places = sum(token in _PLACEHOLDERS for token in tokens[point:])
    integer, _, decimals = f"{_round_half_up(value, decimal_places):f}".partition(".")
    digits = iter(decimals.rstrip("0"))
    fraction = (
        next(digits, _PLACEHOLDERS[token]) if token in _PLACEHOLDERS else _render_literal(token)
        for token in tokens[point:]
    )
    return _fill_integer(integer.lstrip("0"), tokens[:point], is_grouped) + "".join(fraction)


def _fill_integer(digits: str, tokens: Sequence[str], is_grouped: bool = False) -> str:
    """Fill the placeholders from the right. The first one takes all remaining digits."""
    indices = [index for index, token in enumerate(tokens) if token in _PLACEHOLDERS]
    fragments = ["" if token in _PLACEHOLDERS else _render_literal(token) for token in tokens]
    if not indices:
        return "".join(fragments) + digits
    for position in range(max(len(indices), len(digits))):
        index = indices[max(0, len(indices) - 1 - position)]
        digit = digits[-1 - position] if position < len(digits) else _PLACEHOLDERS[tokens[index]]
        separator = "," if is_grouped and position and position % 3 == 0 and digit.isdecimal() else ""
        fragments[index] = digit + separator + fragments[index]
    return "".join(fragments)


def _format_fraction(value: Decimal, before: list[str], after: list[str]) -> str:
    while before and before[-1] in _PLACEHOLDERS:
        before.pop()
    denominator_code = "".join(takewhile(lambda token: token in _PLACEHOLDERS or token.isdecimal(), after))
    suffix = "".join(map(_render_literal, after[len(denominator_code) :]))
    if denominator_code.isdecimal() and (denominator := int(denominator_code)):
        numerator = int(_round_half_up(value * denominator, 0))
    else:
        numerator, denominator = (
            Fraction(value).limit_denominator(10 ** len(denominator_code) - 1 or 1).as_integer_ratio()
        )
    if not any(token in _PLACEHOLDERS for token in before):
        return f"{''.join(map(_render_literal, before))}{numerator}/{denominator}{suffix}"
    integer, numerator = divmod(numerator, denominator)
    prefix = _fill_integer(str(integer) if integer or not numerator else "", before)
    return prefix + (f"{numerator}/{denominator}" if numerator else "") + suffix


def _format_date(value: float, tokens: Sequence[str], uses_1904_dates: bool) -> str:
    if value < 0:
        raise OverflowError
    codes = [token.lower() for token in tokens]
    decimal_places = min(3, codes.count("0"))
    elapsed = timedelta(seconds=round(value * 86_400, decimal_places))
    # The 1900 date system counts a 29 February 1900, as day 60.
    date_time = (datetime(1904, 1, 1) if uses_1904_dates else datetime(1899, 12, 30 + (value < 60))) + elapsed
    names = _find_locale("".join(tokens))
    hour = (date_time.hour % 12 or 12) if "am/pm" in codes or "a/p" in codes else date_time.hour
    units = [code.strip("[")[0] if _DATE_TOKEN.fullmatch(code) else "" for code in codes]
    subsecond_digits = iter(f"{date_time.microsecond:06}")
    fragments = []
    for index, (token, code) in enumerate(zip(tokens, codes, strict=True)):
        width = len(code)
        match units[index]:
            case "":
                fragment = next(subsecond_digits, "0") if code == "0" else _render_literal(token)
            case unit if code[0] == "[":
                fragment = f"{elapsed // timedelta(seconds={'h': 3600, 'm': 60, 's': 1}[unit]):0{width - 2}}"
            case "a":
                fragment = (token if code == "a/p" else "AM/PM").split("/")[date_time.hour >= 12]
            case "y":
                fragment = str(date_time.year) if width > 2 else f"{date_time.year % 100:02}"
            case "m" if width > 2:
                fragment = names.months["format"]["abbreviated" if width == 3 else "wide"][date_time.month]
                fragment = fragment[0] if width == 5 else fragment
            case "m":
                is_minute = "".join(units[:index]).endswith("h") or "".join(units[index + 1 :]).startswith("s")
                fragment = f"{date_time.minute if is_minute else date_time.month:0{width}}"
            case "d" if width > 2:
                fragment = names.days["format"]["abbreviated" if width == 3 else "wide"][date_time.weekday()]
            case unit:
                fragment = f"{ {'d': date_time.day, 'h': hour, 's': date_time.second}[unit]:0{min(width, 2)}}"
        fragments.append(fragment)
    return "".join(fragments)


@lru_cache(maxsize=512)
def _find_locale(code: str) -> Locale:
    """The language of month and day names: `[$-481]` or `[$-mi-NZ]` for Māori, and English by default."""
    name = "en"
    if match := _LOCALE.search(code):
        name = match[2] or locale.windows_locale.get(int(match[1], 16) & 0xFFFF, "en")
    try:
        return Locale.parse(name.partition("_")[0])
    except UnknownLocaleError, ValueError:
        return Locale("en")
