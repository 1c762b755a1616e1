"""Shares that are listed outside America, which Yahoo's suffixes give away: VOD.L, 7203.T, SAP.DE."""

import re

from tiercel.data.instruments.specifications import Specification

# Each suffix has its calendar, and the currency of most of its prices. Three exchanges quote in hundredths.
_EXCHANGES = {
    "AS": "XAMS EUR", "AT": "ASEX EUR", "AX": "XASX AUD", "BA": "XBUE ARS", "BD": "XBUD HUF", "BK": "XBKK THB",
    "BO": "XBOM INR", "BR": "XBRU EUR", "CO": "XCSE DKK", "DE": "XETR EUR", "F": "XFRA EUR", "HE": "XHEL EUR",
    "HK": "XHKG HKD", "IR": "XDUB EUR", "IS": "XIST TRY", "JK": "XIDX IDR", "JO": "XJSE ZAC", "KL": "XKLS MYR",
    "KQ": "XKRX KRW", "KS": "XKRX KRW", "L": "XLON GBX", "LS": "XLIS EUR", "MC": "XMAD EUR", "MI": "XMIL EUR",
    "MX": "XMEX MXN", "NS": "XBOM INR", "NZ": "XNZE NZD", "OL": "XOSL NOK", "PA": "XPAR EUR", "SA": "BVMF BRL",
    "SI": "XSES SGD", "SN": "XSGO CLP", "SR": "XSAU SAR", "SS": "XSHG CNY", "ST": "XSTO SEK", "SW": "XSWX CHF",
    "SZ": "XSHG CNY", "T": "XTKS JPY", "TA": "XTAE ILA", "TO": "XTSE CAD", "TW": "XTAI TWD", "TWO": "XTAI TWD",
    "VI": "XWBO EUR", "WA": "XWAR PLN",
}  # fmt: skip
LISTED_ABROAD = re.compile(rf"[A-Z0-9][-A-Z0-9&]{{0,11}}\.({'|'.join(_EXCHANGES)})")


def terms_abroad(symbol: str) -> Specification | None:
    if not (found := LISTED_ABROAD.fullmatch(symbol)):
        return None
    calendar, currency = _EXCHANGES[found[1]].split()
    return Specification(calendar=calendar, currency=currency)
