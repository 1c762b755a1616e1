"""The least lane there can be: it adds up a list."""

from tests.trust.toy import first, oracle, second
from tiercel.trust.gate import Lane
from tiercel.trust.independence import Independence
from tiercel.trust.trial import Case

LANE = Lane(
    name="toy",
    independence=Independence(
        reader_a_module=first.__name__, reader_b_module=second.__name__, oracle_module=oracle.__name__
    ),
    read_a=first.read,
    read_b=second.read,
    solve=lambda structure: str(sum(int(each.value or 0) for each in structure.quantities)),
    classify=lambda source: "sums",
    oracle=oracle.answer,
    case_key=lambda source: str(source["terms"]),
)


def cases(count, start=0):
    return [Case({"terms": [index, 1]}, str(index + 1)) for index in range(start, start + count)]
