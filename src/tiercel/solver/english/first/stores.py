"""Whose holding changes when someone uses up what is not theirs, or trades on the account."""

from tiercel.solver.english.first.world import MONEY, World, is_person

_LEFT = ("left", "remain", "remaining")
# One loses and gives away only one's own, and reading uses up nothing but the reading.
_OWN, _READING = ("lose", "give_away"), ("page", "chapter")
_TRADERS, _TRADING = ("trader", "investor"), ("gain", "lose", "make", "win")


def _has_none(world: World, owner: str, thing: str) -> bool:
    return is_person(owner) and (owner, thing) not in world.stated and not world.changes[owner, thing]


def _draw(world: World, owner: str, store: str, thing: str) -> str:
    world.draws.add((owner, store, thing))
    return store


def purse(world: World, owner: str) -> str:
    """The account, for someone with no money of their own."""
    if ("account", MONEY) in world.stated and _has_none(world, owner, MONEY):
        return _draw(world, owner, "account", MONEY)
    return owner


def holder(world: World, owner: str, kind: str, verb: str, thing: str) -> str:
    if thing == MONEY:
        return purse(world, owner) if owner in _TRADERS and verb in _TRADING else owner
    uses_up = (kind == "lose" and verb not in _OWN) or (verb == "read" and thing in _READING)
    stores = world.holders(thing)
    if not (uses_up and len(stores) == 1 and _has_none(world, owner, thing) and any(map(world.says, _LEFT))):
        return owner
    return owner if is_person(stores[0]) else _draw(world, owner, stores[0], thing)


def check_draws(world: World) -> None:
    for owner, store, thing in sorted(world.draws):
        if (owner, thing) in world.stated or world.changes[owner, thing]:
            raise world.refuse(f"{owner} may have used their own")
        if thing != MONEY and any(key[0] == store for key in world.deeds):
            raise world.refuse(f"what {owner} used may not have been the {store}'s")
    users = {owner for owner, _, thing in world.draws if thing == MONEY}
    if users and len(users | world.traders) > 1:
        raise world.refuse("the account could be more than one person's")
