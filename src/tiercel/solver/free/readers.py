"""Language models as further readers. A reply is parsed into a graph over the text's quantities, and never executed."""

from collections.abc import Sequence
from itertools import combinations

from tiercel.base.errors import Refused
from tiercel.models.model import Model
from tiercel.solver.free.arithmetic import completed, final_answer
from tiercel.solver.free.derivation import Term
from tiercel.solver.free.elimination import assumed
from tiercel.solver.free.extraction import Extraction
from tiercel.solver.free.grounding import ground

_MOST_TOKENS = 48
_PROMPT = """Write each problem as one arithmetic expression. Use only the problem's own numbers and + - * / ( ).

Problem: A trader buys 40 shares at $12 each and pays a $5 fee. How much does she pay?
Expression: 40 * 12 + 5

Problem: Sam has 30 stamps. He gives 6 to Lee and shares the rest among 4 friends. How many does each friend get?
Expression: (30 - 6) / 4

Problem: A coat costs $80. It is 25% off, and gloves cost $9. What do both cost?
Expression: 80 - 80 * 25% + 9

Problem: {}
Expression:"""


def require_independent(models: Sequence[Model]) -> None:
    """A model whose family cannot be told from its name may be any other's sibling."""
    for one, other in combinations([model.card for model in models], 2):
        if one.family == other.family or not (one.family and other.family):
            message = f"{one.model} and {other.model} are not known to be of different families"
            raise Refused("reader-not-independent", message, "Name models of different families, or only one.")


def read(model: Model, extractions: Sequence[Extraction]) -> list[Term | None]:
    """For each text, the model's derivation, if it gave one and every number in it is the text's."""
    prompts = [_PROMPT.format(" ".join(extraction.text.split())) for extraction in extractions]
    replies = model.ask_many(prompts, max_tokens=_MOST_TOKENS, stop=["\nProblem:"])
    return [None if reply.cut else parse(reply.text, text) for reply, text in zip(replies, extractions, strict=True)]


def parse(reply: str, extraction: Extraction) -> Term | None:
    """The expression that was asked for, or else worked steps."""
    first = reply.strip().removeprefix("Expression:").partition("\n")[0]
    worked, answer = completed(first) or (reply, final_answer(reply))
    derivation = None if answer is None else ground(extraction, worked, answer)
    return derivation if derivation and not assumed(derivation, extraction) else None
