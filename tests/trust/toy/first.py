from tiercel.trust.structure import Quantity, Relation, build


def read(source):
    """`source["slip"]` is added to the first term, by this reader alone."""
    values = [source["terms"][0] + source.get("slip", 0), *source["terms"][1:]]
    terms = [Quantity(f"term{index}", str(value), source="terms") for index, value in enumerate(values)]
    total = Relation("sum", tuple(term.name for term in terms), "total", "terms", symmetric=True)
    return build("toy", [*terms, Quantity("total")], [total], "total")
