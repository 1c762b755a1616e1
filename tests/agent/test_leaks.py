from datetime import date

import pytest

from tiercel.agent.leaks import dates_in

DAY = date(2024, 3, 5)


@pytest.mark.parametrize(
    "planted",
    [
        "2024-03-05T14:30:00Z", "2024-03", "3/5/24", "05.03.2024", "March 5", "5th Mar", "mar05", "Tuesday", "October",
        "SPY240305C00510000", "ESH24", "20240305", "240305", "1709649000", "1709649000000000000",
    ],
)  # fmt: skip
def test_a_planted_date_is_found(planted):
    assert dates_in(f"Time: 10:00\nNote: {planted} again", DAY)


def test_prices_times_and_ordinary_words_are_not_dates():
    assert not dates_in("Spot: 2024.05, bid 1.05/1.10 at 09:35. Volume 2403051. It may open; market 30s; 0dte", DAY)
