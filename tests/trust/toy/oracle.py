def answer(source, structure):
    return str(sum(source["terms"]))
