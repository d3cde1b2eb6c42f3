"""Currency codes and marks."""

from functools import cache
from unicodedata import normalize

from babel import Locale
from babel.numbers import get_currency_precision

# Each of these stands for several currencies, so it says only that the number is money.
SHARED_MARKS = frozenset({"$", "¥", "kr", "Rs", "R", "Fr"})
LOCAL_MARKS = {"US$": "USD", "C$": "CAD", "AU$": "AUD", "S$": "SGD", "원": "KRW", "円": "JPY"}
LOCAL_MARKS |= {"zł": "PLN", "Kč": "CZK", "₺": "TRY", "₽": "RUB", "฿": "THB", "₦": "NGN"}
LOCAL_MARKS |= {"Rp": "IDR", "RM": "MYR", "S/": "PEN"}


@cache
def _currencies() -> dict[str, str]:
    english = Locale("en")
    marks = {mark: code for code, mark in english.currency_symbols.items()} | LOCAL_MARKS
    names = {name: code for code, name in english.currencies.items()}
    known = {code: code for code in english.currencies} | names | marks
    return {
        str(mark).upper(): str(code) for mark, code in known.items() if mark not in SHARED_MARKS
    }


def currency_of(mark: str) -> str | None:
    return _currencies().get(normalize("NFKC", mark).strip().rstrip(".").upper())


def is_currency(mark: str) -> bool:
    return mark.rstrip(".").capitalize() in SHARED_MARKS or currency_of(mark) is not None


def minor_unit(currency: str | None) -> float:
    return 10.0 ** -get_currency_precision(currency or "")
