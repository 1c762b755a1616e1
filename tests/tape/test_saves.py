"""One tape, saved in the ways that people and spreadsheets save it, gives the same rows or names the doubt."""

import bz2
import gzip
import io
import json
import lzma
import re
import zipfile
from datetime import datetime

import polars as pl
import pytest
import xlsxwriter
import zstandard

from tests.tape.tapes import QUOTES, bar, bars, digests, quote, read, refusal, rows, save

HEADER, *BODY = QUOTES.splitlines()
CELLS = [line.split(",") for line in QUOTES.splitlines()]
RECORDS = [dict(zip(CELLS[0], cells, strict=True)) for cells in CELLS[1:]]
WALL = [datetime.fromisoformat(record["ts"]).replace(tzinfo=None) for record in RECORDS]


def joined(table, separator=","):
    return "".join(separator.join(row) + "\n" for row in table)


def stamped(spell):
    return joined([CELLS[0], *([f'"{spell(wall)}"', *row[1:]] for wall, row in zip(WALL, CELLS[1:], strict=True))])


def unix(wall):
    return int((wall - datetime(1970, 1, 1)).total_seconds()) + 4 * 3600


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("tape.csv", QUOTES)
        archive.writestr("__MACOSX/._tape.csv", "\0")
    return data.getvalue()


def workbook():
    with xlsxwriter.Workbook(data := io.BytesIO(), {"default_date_format": "m/d/yy h:mm"}) as book:
        book.add_worksheet("About").write(0, 0, "Exported on Friday")
        sheet = book.add_worksheet("Prices")
        sheet.write(1, 1, "XYZ quotes")
        sheet.write_row(3, 1, CELLS[0])
        for i, (wall, row) in enumerate(zip(WALL, CELLS[1:], strict=True)):
            sheet.write_row(4 + i, 1, [wall, row[1], *map(float, row[2:])])
    return data.getvalue()


def parquet():
    pl.read_csv(QUOTES.encode(), try_parse_dates=True).write_parquet(data := io.BytesIO())
    return data.getvalue()


SAVES = {
    "windows": "\ufeff" + QUOTES.replace("\n", "\r\n"),
    "old mac": QUOTES.replace("\n", "\r"),
    "utf-16 tabs": QUOTES.replace(",", "\t").encode("utf-16"),
    "no last line end": QUOTES.rstrip(),
    "pipes": QUOTES.replace(",", "|"),
    "spaces": QUOTES.replace(",", "  "),
    "padded": QUOTES.replace(",", " , "),
    "decimal commas": "sep=;\n" + QUOTES.replace(",", ";").replace(".", ","),
    "thousands points": QUOTES.replace(",", ";").replace(".", ",").replace(";1100", ";1.100").replace("000;", ".000;"),
    "dollars": re.sub(r"1(100\.\d\d)", r'"$1,\1"', QUOTES),
    "quoted": joined([f'"{cell}"' for cell in row] for row in CELLS),
    "titles and blanks": f"Quotes, Friday\n\n{HEADER}\n{BODY[0]}\n,,,,,\n\n{BODY[1]}\n{BODY[2]}\nSource: a broker\n",
    "total": QUOTES + ",Total,3301.25,3301.31,13200,2800\n",
    "header twice": f"{HEADER}\n{BODY[0]}\n{HEADER}\n{BODY[1]}\n{BODY[2]}\n",
    "other names": "Timestamp,TICKER,Bid Price,Ask Price,BidSize,AskSize\n" + joined(CELLS[1:]).lower(),
    "columns reversed": joined(row[::-1] for row in CELLS),
    "index column": joined([str(i or ""), *row] for i, row in enumerate(CELLS)),
    "trailing separators": QUOTES.replace("\n", ",\n"),
    "newest first": joined([CELLS[0], *CELLS[:0:-1]]),
    "shuffled": joined([CELLS[0], CELLS[2], CELLS[1], CELLS[3]]),
    "symbol in the name": QUOTES.replace("symbol,", "").replace("XYZ,", ""),
    "float noise": QUOTES.replace("1100.62", "1100.6200000000001").replace("1100.65", "1100.6499999999999"),
    "float32 noise": re.sub(r"1100\.\d\d", lambda m: str(pl.Series([float(m[0])], dtype=pl.Float32)[0]), QUOTES),
    "date and time apart": QUOTES.replace("ts,", "Date,Time,").replace("T", ",", -1).replace(",,ime", ",Time"),
    "no zone": stamped(str),
    "american": stamped(lambda wall: f"{wall:%m/%d/%y %I:%M:%S %p}"),
    "european": stamped(lambda wall: f"{wall:%d.%m.%Y %H:%M:%S}"),
    "in words": stamped(lambda wall: f"{wall:%a, %d %b %Y %H:%M:%S} EDT"),
    "interactive brokers": stamped(lambda wall: f"{wall:%Y%m%d  %H:%M:%S} US/Eastern"),
    "serial days": stamped(lambda wall: (wall - datetime(1899, 12, 30)).total_seconds() / 86400),
    **{f"unix {zeros}": stamped(lambda wall, zeros=zeros: unix(wall) * 10**zeros) for zeros in (0, 3, 6, 9)},
    "json lines": "".join(json.dumps(record) + "\r\n" for record in RECORDS),
    "json": json.dumps({"quotes": RECORDS, "next_page_token": None}, indent=2),
    "gzip": gzip.compress(QUOTES.encode()),
    "zstd in two frames": zstandard.compress(QUOTES[:50].encode()) + zstandard.compress(QUOTES[50:].encode()),
    "bzip2": bz2.compress(QUOTES.encode()),
    "xz": lzma.compress(QUOTES.encode()),
    "zip": zipped(),
    "xlsx": workbook(),
    "parquet": parquet(),
}


@pytest.mark.parametrize("name", SAVES)
def test_every_save_gives_the_same_day(tmp_path, name):
    assert digests(save(tmp_path, SAVES[name], "XYZ [1].dat")) == digests(save(tmp_path, QUOTES))


def test_the_clean_tape_is_read_exactly(tmp_path):
    last = rows(save(tmp_path, QUOTES))[-1]
    assert (*quote(last), last.bid_size) == ("2024-03-14T17:31:02Z", "XYZ", "1100.65", "1100.67", 12000)


def test_day_or_month_first_is_asked(tmp_path):
    path = save(tmp_path, "date,open,high,low,close\n03/04/2024,1,1,1,1\n")
    error = refusal(path)
    assert (error.line, "03/04/2024" in error.message, "`date_order=" in error.hint) == (2, True, True)
    assert [str(read(path, date_order=order).dates[0]) for order in ("dmy", "mdy")] == ["2024-04-03", "2024-03-04"]


def test_a_comma_that_could_be_either_is_asked(tmp_path):
    path = save(tmp_path, "ts;bid;ask\n2024-03-05T15:00Z;1,234;1,236\n")
    assert "`decimal=" in refusal(path).hint
    assert [quote(rows(path, decimal=mark)[0])[2] for mark in ("comma", "point")] == ["1.234", "1234"]


@pytest.mark.parametrize(
    ("first", "count", "zone"),
    [
        ("14:30", 390, "UTC"),
        ("14:30", 60, "UTC"),
        ("08:30", 390, "America/Chicago"),
        ("15:30", 390, "Europe/Berlin"),
        ("16:30", 390, "UTC+2"),
        ("16:30", 390, "America/New_York+7"),
    ],
)
def test_a_zone_that_the_hours_do_not_show_is_asked(tmp_path, first, count, zone):
    path = save(tmp_path, bars(f"2024-03-05 {first}", count, zone=""))
    assert "`tz=" in refusal(path).hint
    assert bar(rows(path, tz=zone)[0])[0] == "2024-03-05T14:30:00Z"


@pytest.mark.parametrize(("first", "count"), [("09:45", 60), ("11:00", 240)])
def test_a_part_of_a_day_that_could_be_chicagos_is_asked(tmp_path, first, count):
    assert refusal(save(tmp_path, bars(f"2024-03-05 {first}", count, zone=""))).code == "unknown-zone"


@pytest.mark.parametrize(("first", "count"), [("09:30", 390), ("04:00", 960)])
def test_new_york_is_inferred_from_its_hours_and_said(tmp_path, first, count):
    tape = read(save(tmp_path, bars(f"2024-03-05 {first}", count, zone="")))
    assert len(next(tape.days()).rows) == 390
    assert any("America/New_York" in text and "`tz=" in text for text in tape.assumptions)


def test_the_hour_that_clocks_repeat_follows_the_order_of_the_file(tmp_path):
    text = "ts,price\n" + "".join(f"2024-11-03 {time},1\n" for time in ("00:30", "01:00", "01:30", "01:00", "02:00"))
    got = rows(save(tmp_path, text), tz="America/New_York", calendar="24/7")
    assert [quote(row)[0][11:16] for row in got] == ["04:30", "05:00", "05:30", "06:00", "07:00"]


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("SPY_1min_2024.csv.gz", "SPY"),
        ("nt-spy-minute-2011.csv", "SPY"),
        ("SP_SPX, 5 (1).csv", "SPX"),
        ("BRK.B.CSV", "BRK.B"),
        ("mt4_EURUSD1.csv", "EURUSD"),
        ("6EH4_1min.csv", "6EH4"),
        ("bars.JSONL", "NONAME"),
        ("2024-03-05.csv", "NONAME"),
    ],
)
def test_the_symbol_comes_from_the_name_unless_given(tmp_path, name, symbol):
    path = save(tmp_path, bars(count=2), name)
    assert read(path).symbols == (symbol,)
    assert read(path, symbol="qqq").symbols == ("QQQ",)


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("", "not-a-tape"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", "not-a-tape"),
        ("ts,open,high,close\n2024-03-05,1,1,1\n", "not-a-tape"),
        ("Datum,Erster,Hoch,Tief,Schluss\n2024-03-05,1,1,1,1\n", "not-a-tape"),
        ("ts,strike,bid,ask\n2024-03-05T15:00Z,500,1,2\n", "not-a-tape"),
        ("ts,bid,ask\n2024-03-05T15:00Z,100,25,100,50\n", "not-a-tape"),
        ("ts,bid,ask,Bid\n2024-03-05T15:00Z,1,2,3\n", "repeated-column"),
        ("ts,price\n1.70965E+12,1\n1.70965E+12,2\n", "bad-time"),
        (HEADER, "empty-tape"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(tmp_path, content, code):
    error = refusal(path := save(tmp_path, content))
    assert (error.code, error.file) == (code, str(path))
