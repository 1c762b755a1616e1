from tiercel.trust.structure import Quantity, Relation, build


def read(source):
    names = tuple("abcdefgh"[: len(source["terms"])])
    quantities = [
        Quantity(name, str(value), source="terms") for name, value in zip(names, source["terms"], strict=True)
    ]
    return build("toy", [Quantity("z"), *quantities], [Relation("sum", names, "z", "terms", True)], "z")
