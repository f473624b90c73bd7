"""What headings and cells tend to say, in the languages that data most often comes in."""

import re
import unicodedata


def _any_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


MISSING_MARKS = _any_of(
    "na n/a n.a. n.a nan -nan +nan <na> nat null none nil missing nd n.d. n/d nv nodata . .. ... : ? ?? - "
    "– — inf -inf +inf infinity -infinity +infinity ∞ -∞ err error fail ovl ol over overflow overload "
    "overrange #n/a #na #nv #name? \\n 1.#inf -1.#ind 1.#qnan"
)
SUMMARY_LABEL = re.compile(
    r"(grand |sub)?totals?\b|(sum|summe|gesamt|mean|average|avg|mittelwert|moyenne|min|max)\W*$|合计", re.I
)

_MONTHS = (
    "january januar janvier enero janv ene jän",
    "february februar février febrero févr",
    "march märz mars marzo mär mrz",
    "april avril abril avr abr",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio juil",
    "august août agosto ago",
    "september septembre septiembre sept",
    "october oktober octobre octubre okt",
    "november novembre noviembre",
    "december dezember décembre diciembre dez déc dic",
)
MONTH_NUMBERS = {name: i for i, names in enumerate(_MONTHS, 1) for name in (*names.split(), names[:3])}

TIME_PARTS = {
    "year": "year years yr yyyy yy jahr annee ano anio 年 年份",
    "quarter": "quarter qtr quartal trimestre",
    "month": "month mon mo mm mnth monat mois mes 月 月份",
    "day of year": "doy dayofyear yday jday julianday",
    "week": "week wk woche kw semaine",
    "day": "day dd dy da tag jour dia 日",
    "hour": "hour hr hh stunde heure",
    "minute": "minute min mn mi mm",
    "second": "second sec ss",
}
DATE_WORDS = _any_of("date dates datetime timestamp datum fecha day month period 日期 дата")
TIME_WORDS = DATE_WORDS | _any_of(
    "t time times zeit temps tiempo tempo tijd tid czas время 时间 時間 epoch jd "
    "yy yyyy mjd hjd bjd unix unixtime ts utc elapsed "
    "year yr jahr annee week days hour hours minute minutes second seconds sec secs ms millis"
)
_TIME_ANYWHERE = _any_of("time date datetime timestamp datum fecha yyyymmdd")
COUNTER_WORDS = _any_of("index idx i n k no nr number row record sample step id obs scan sequence")
GROUP_WORDS = _any_of("group set series site station run trial subject channel sensor variable")
AUXILIARY_WORDS = _any_of("flag flags qc quality code cd status id lat latitude lon longitude")
TARGET_WORDS = _any_of("value target response obsvalue")

_TIME_UNITS = {
    "ps": "ps",
    "ns": "ns nanoseconds",
    "µs": "us μs usec microsecond micros microseconds",
    "ms": "ms msec millisecond millis milliseconds",
    "s": "s sec secs second seconds",
    "min": "min mins minute minutes",
    "hour": "h hr hrs hour hours",
    "day": "d day days",
    "week": "week weeks",
    "month": "month months",
    "year": "yr year years jahr annee",
}
TIME_UNITS = {spelling: unit for unit, spellings in _TIME_UNITS.items() for spelling in spellings.split()}

_SYMBOL = r"[pnuµμmcdhkMG]?(?:m|g|s|A|V|W|Wh|Hz|Pa|N|J|K|T|L|l|F|Ω|S|B|bar|mol|[Oo]hms?|rad)"
_NAMED = (
    r"%|‰|[°º] ?[CFK]?|℃|[$€£¥]|C|h|d|yr|hr|dBm?|"
    r"(?i:deg(?:rees?)? ?[CFT]?|pp[mbt]|rpm|psi|cfs|ft|in|mph|min|secs?|"
    r"seconds?|volts?|amps?|amperes?|counts?|units?|days?|years?|usd|eur|gbp|chf|a\.?u\.?|lux|utc|ts|rn)"
)
_FACTOR = rf"(?:{_SYMBOL}|{_NAMED})(?:\^?-?[1-4]|[²³])?"
UNIT = re.compile(rf"{_FACTOR}(?:[/·* ]{_FACTOR}){{0,3}}")
BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


def words_of(heading: str) -> list[str]:
    """The words of a heading in lower case, without accents. "elapsedTime_ms" has three."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", heading) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", plain).casefold())


def names_time(heading: str) -> bool:
    words = words_of(heading)
    # A capital T is more often a temperature, and "rain per day" is no time.
    if not words or words[0] == "t":
        return heading.strip().startswith("t") or time_unit(heading) != ""
    return words[0] in TIME_WORDS or bool(_TIME_ANYWHERE.intersection(words))


def time_unit(heading: str) -> str:
    """The unit that a heading such as "Time (ms)" or "Year" gives, if any."""
    return next((TIME_UNITS[word] for word in reversed(words_of(heading)) if word in TIME_UNITS), "")
