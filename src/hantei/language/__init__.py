"""Everything that hantei says, in English and Japanese."""

from hantei.language.catalogues import LANGUAGES, catalogue, entries_of, locale_language
from hantei.language.messages import AllBut, AnyKind, Interface, Message, Translator
from hantei.language.numbers import amount, figure, percent, round_step, side_by_side

__all__ = [
    "LANGUAGES",
    "AllBut",
    "AnyKind",
    "Interface",
    "Message",
    "Translator",
    "amount",
    "catalogue",
    "entries_of",
    "figure",
    "locale_language",
    "percent",
    "round_step",
    "side_by_side",
]
