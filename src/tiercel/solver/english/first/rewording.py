"""Wording that means just what another form does, turned into that form before it is matched."""

from itertools import pairwise

from tiercel.solver.english.first.templates import match, plain
from tiercel.solver.english.first.world import World, is_person
from tiercel.solver.english.vocabulary import singular


def clause(world: World, tagged: str) -> str:
    if _is_generic(world, tagged):
        return "each " + tagged.partition(" ")[2]
    if parts := match("before:ANY them back [after:ANY]", tagged):
        return f"{parts['before']}back them {parts['after']}"
    if parts := match(
        "before:(SUBJECT (deposit|deposits|deposited|out:(withdraw|withdraws|withdrew)) MONEY) after:[TIME]", tagged
    ):
        return f"{parts['before']}{'from' if parts['out'] else 'into'} the ~account {parts['after']}"
    return tagged


def question(tagged: str) -> str:
    if parts := match("how much [money] (is|past:(was)) subject:OWNER paid end:[TOTAL]", tagged):
        return f"how much {'did' if parts['past'] else 'does'} {parts['subject']}~earn {parts['end']}"
    return tagged


def _is_generic(world: World, tagged: str) -> bool:
    """Whether "one box" or "a box" speaks of every box."""
    if parts := match("count:COUNT (contract (covers|controls|represents) N shares|(point|tick) COST MONEY)", tagged):
        return parts["count"][0] == "@" or world.is_one(parts["count"])
    parts = match("count:COUNT group:NOUN (HAVE|EACH_DOES) AMOUNT", tagged)
    if not parts or is_person(group := plain(parts["group"])):
        return False
    if parts["count"][0] == "#":
        return world.is_one(parts["count"])
    head, words = group.split()[-1], [token.word.lower() for token in world.tokens]
    if f" the {group} " in f" {' '.join(words)} " or ("the", head) in pairwise(words):
        return False
    return any(word != head and singular(word) == head for word in words)
