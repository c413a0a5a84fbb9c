"""Messages, and their translation from a catalogue.

A catalogue entry is a `str.format` template with these additions:

- `{label:q}` quotes a value, or each of a list.
- `{share:pct}` is a percentage, `{mass:n}` a count or a sum of weights, `{x:f}` a plain figure.
- `{share:level}` is a percentage as it was typed. `{share:least}` and `{share:most}` are bounds.
- `{size:top}` is a share below 1, and else a count.
- `{label:parts}` names the parts of a class, as an inspector does.
- `{rows:row|rows}` is the number with the right form of its noun.
- `<pos_label>` is that option, as the library, the command or the app's control calls it.
"""

import re
import string
from typing import Any, Literal, Self, TypeAlias

from hantei.language.catalogues import catalogue, entries_of
from hantei.language.numbers import NUMBER_FORMATS, amount

Interface: TypeAlias = Literal["library", "command", "app"]

MOST_LISTED = 8
LONGEST_QUOTE = 60

_FLAGS = {
    "y_true": "--truth",
    "y_pred": "--pred",
    "y_score": "--score",
    "pos_label": "--positive",
    "neg_label": "--negative",
    "truth_data": "--truth-file",
    "paired=False": "--unpaired",
    "find_slices=True": "--find-slices",
    "review=True": "--review",
    'missing="sampled"': "--sampled",
    "sample_weight": "--weight",
    'missing="drop"': "--drop-missing",
    "lower_is_positive=True": "--lower-is-positive",
    "in_sample=True": "--in-sample",
    "logits=True": "--logits",
    "full=True": "--full",
    "save_mistakes": "--errors",
    "header=False": "--no-header",
    'abstain="*"': '--abstain "*"',
    'sheet="*"': '--sheet "*"',
}
_CALLS = {"truth_sheet": "File(sheet=)", "lower_for": "lower_is_positive={{name: True}}"}
# In a message about one model of several.
_OF_ONE_MODEL: dict[str, dict[Interface, str]] = {
    "<lower_is_positive=True>": {
        "library": "lower_is_positive={{{of_model!r}: True}}",
        "command": "--lower-for {of_model}",
        "app": "<lower_for> ({of_model})",
    },
    "<threshold>": {
        "library": "threshold={{{of_model!r}: T}}",
        "command": "--threshold {of_model}=T",
        "app": "<threshold> ({of_model}=0.5)",
    },
}
_OPTION = re.compile(r"<([a-z_]+(?:=[^>]+)?)>")
# Options are passed, but controls are set.
_PASSING = re.compile(r"\b([Pp])ass(?: an?| both|( it) to)? (?=<)")


class Message:
    """A catalogue key with the values that fill it."""

    def __init__(self, key: str, /, **fields: Any) -> None:
        self.key = key
        self.fields = fields

    def __repr__(self) -> str:
        return f"Message({self.key!r}, **{self.fields!r})"

    def __str__(self) -> str:
        return Translator("en")(self)


def _as_setting(passing: re.Match[str]) -> str:
    verb = "enter it in " if passing[2] else "use "
    return verb.capitalize() if passing[1] == "P" else verb


class AllBut(str):
    """The label of every class but one. It is "not cat" to a program, in every language."""

    __slots__ = ("label",)
    label: object

    def __new__(cls, label: object) -> Self:
        text = super().__new__(cls, f"not {label}")
        text.label = label
        return text

    def __getnewargs__(self) -> tuple[Any]:
        return (self.label,)


class AnyKind(AllBut):
    """The same as the positive class, which an inspector calls defective."""

    __slots__ = ()


class Translator(string.Formatter):
    """Writes messages in one language, with options as one interface has them."""

    def __init__(self, lang: str, *, interface: Interface = "library", terms: str = "ml") -> None:
        self.lang = lang
        self.interface = interface
        self.entries = catalogue(lang, terms)
        if interface == "app":
            self.entries = self.entries | entries_of(f"app.{lang}")
        #: The app's controls that its messages have named so far.
        self.controls: dict[str, None] = {}

    def __call__(self, key: str | Message, /, **fields: object) -> str:
        """The text of a message, or of a catalogue key with its fields."""
        if isinstance(key, Message):
            return self(key.key, **key.fields)
        template = self.entries[key]
        if "of_model" in fields:
            template = self.entries.get(f"{key}-of-model", template)
            for option, spellings in _OF_ONE_MODEL.items():
                template = template.replace(option, spellings[self.interface])
        if "<" in template:
            if self.interface == "app":
                template = _PASSING.sub(_as_setting, template)
                # Japanese has a space around a word in Latin letters, but none around a name.
                template = re.sub(" ?(<.*?>) ?", r"\1", template) if self.lang == "ja" else template
            template = _OPTION.sub(self._option, template)
        return self.vformat(template, (), fields)

    def in_terms(self, terms: str) -> "Translator":
        return Translator(self.lang, interface=self.interface, terms=terms)

    def label(self, label: object) -> str:
        """A class's label as text."""
        key = "label.any-kind" if isinstance(label, AnyKind) else "label.all-but"
        return self(key, label=label.label) if isinstance(label, AllBut) else str(label)

    def _option(self, match: re.Match[str]) -> str:
        if self.interface == "library":
            return _CALLS.get(match[1], match[1])
        name, _, value = match[1].partition("=")
        spelled = (
            _FLAGS.get(match[1]) or f"--{name.replace('_', '-')} {value.strip(chr(34))}".strip()
        )
        if self.interface == "command":
            return spelled
        flag, _, value = spelled.partition(" ")
        control, value = flag.removeprefix("--").replace("-", "_"), value.strip('"')
        self.controls[control] = None
        choice = self.entries.get(f"choice.{control}.{value}", value)
        return self(
            "app.control-at" if value else "app.control",
            name=self.entries[f"control.{control}"],
            value=choice,
        )

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Message):
            return self(value)
        if isinstance(value, list | tuple):
            items = [self.format_field(item, format_spec) for item in value[:MOST_LISTED]]
            listed = self.entries["list.separator"].join(items)
            rest = len(value) - MOST_LISTED
            return self("list.more", listed=listed, rest=rest) if rest > 0 else listed
        if format_spec == "q":
            text = self.label(value)
            if len(text) > LONGEST_QUOTE:  # Long names often differ only at their end.
                text = f"{text[: LONGEST_QUOTE // 2]}…{text[-LONGEST_QUOTE // 2 :]}"
            return self("list.quoted", text=text)
        if format_spec == "parts":
            is_verdict = value in ("OK", "NG", "NOK")
            return self("label.verdict-parts" if is_verdict else "label.parts", label=value)
        if "|" in format_spec:
            singular, plural = format_spec.split("|")
            return f"{amount(value)} {singular if value == 1 else plural}"
        if format_spec in NUMBER_FORMATS:
            return NUMBER_FORMATS[format_spec](value)
        return format(value, format_spec) if format_spec else self.label(value)
