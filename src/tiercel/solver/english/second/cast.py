"""Who is who: owners, and the pronouns that stand for them."""

from tiercel.solver.english.problem import Unreadable
from tiercel.solver.english.second.syntax import Mention, Name
from tiercel.solver.english.second.words import is_person_noun

SPEAKERS = ("i", "we", "you")


class Cast:
    def __init__(self) -> None:
        self.they: list[str] = []
        # The subject of this clause.
        self.current: str | Name = ""
        self._previous: str | Name = ""
        self._opens_sentence = True
        self._persons: set[str] = set()
        self._bound: dict[str, str] = {}
        self._pronoun_of: dict[str, str] = {}

    def begin_clause(self, opens_sentence: bool) -> None:
        self._previous, self.current, self._opens_sentence = self.current, "", opens_sentence

    def subject(self, mention: Mention | None) -> str:
        """The owner who is this clause's subject. With no mention, the subject was left out."""
        if mention is None or mention.text == "it":
            before = self.carried(by_it=mention is not None)
            owner = before if isinstance(before, str) else before.term or before.key
        else:
            owner = self.owner(mention)
        if owner in self._persons:
            self._bound = {pronoun: person for pronoun, person in self._bound.items() if person == owner}
        self.current = owner
        return self.include(owner)

    def carried(self, by_it: bool) -> str | Name:
        """The subject of the clause before, for `it` or for a subject that was left out."""
        if not self._previous or (self._opens_sentence and not by_it):
            raise Unreadable("a clause has no subject")
        if by_it and self.is_person(self._previous):
            raise Unreadable("'it' stands for a person")
        return self._previous

    def owner(self, mention: Mention) -> str:
        if mention.kind == "pronoun":
            if mention.text in ("he", "she"):
                return self._bind(mention.text)
            return _only_person({person for person in self._persons if person != self.current}, mention.text)
        if mention.kind == "name" or (mention.kind == "noun" and is_person_noun(mention.text)):
            self._persons.add(mention.text)
        return mention.text

    def is_person(self, owner: str | Name) -> bool:
        return owner in self._persons or owner in SPEAKERS

    def party(self, mention: Mention) -> str:
        """An owner who is not the subject."""
        owner = self.owner(mention)
        if owner == self.current:
            raise Unreadable(f"{owner!r} is on both sides of a clause")
        return owner

    def include(self, owner: str) -> str:
        """Count an owner among `they`."""
        if owner not in self.they:
            self.they.append(owner)
        return owner

    def _bind(self, pronoun: str) -> str:
        if pronoun not in self._bound:
            free = {person for person in self._persons if self._pronoun_of.get(person, pronoun) == pronoun}
            self._bound[pronoun] = _only_person(free, pronoun)
            self._pronoun_of[self._bound[pronoun]] = pronoun
        return self._bound[pronoun]


def _only_person(persons: set[str], pronoun: str) -> str:
    if len(persons) != 1:
        raise Unreadable(f"{pronoun!r} does not stand for one person")
    return next(iter(persons))
