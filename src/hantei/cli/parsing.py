"""Where the command line is parsed more strictly, or explained more plainly, than Typer does."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand, TyperGroup

from hantei.cli.console import reporting_errors
from hantei.errors import InputError
from hantei.language import LANGUAGES, Translator, locale_language
from hantei.language.catalogues import entries_of
from hantei.presentation.layout.text import wrapped

_NARROWEST_HELP = 32


def _without_types_of_flags(parameters: list[Any]) -> list[Any]:
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


def _translate_help(command: Any, ctx: Any, lang: str) -> None:
    """The English texts stand where the options are declared, and the others in a catalogue."""
    if lang == "en":
        return
    texts = entries_of(f"help.{lang}")
    for own in [command, *getattr(command, "commands", {}).values()]:
        own.help = texts[f"command.{own.name or 'hantei'}"]
    command.epilog = command.epilog and command.epilog.replace("Examples:", texts["examples"])
    for parameter in command.get_params(ctx):
        shared = texts.get(f"option.{parameter.name}", parameter.help)
        text = texts.get(f"{command.name}.{parameter.name}", shared)
        # Rich breaks lines at spaces alone, and cuts off what does not fit.
        parameter.help = text and " ".join(wrapped(text, _NARROWEST_HELP))
        if panel := getattr(parameter, "rich_help_panel", None):
            parameter.rich_help_panel = texts.get(f"panel.{panel}", panel)


class Group(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _translate_help(self, ctx, locale_language())
        super().format_help(ctx, formatter)

    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types_of_flags(super().get_params(ctx))


class Command(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _translate_help(self, ctx, ctx.meta["lang"])
        super().format_help(ctx, formatter)

    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types_of_flags(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse an option that is given twice, unless it is repeatable. The last would win."""
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        lang = ctx.meta["lang"] = (
            values["lang"] if values.get("lang") in LANGUAGES else locale_language()
        )
        translate = Translator(lang, interface="command")
        with reporting_errors(translate):
            for option, times in Counter(given).items():
                if times > 1 and not option.multiple and not ctx.resilient_parsing:
                    raise InputError("option-twice", option=option.opts[0])
        return super().parse_args(ctx, args)
