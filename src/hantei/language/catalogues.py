"""The catalogue of each language, and the choice among them."""

import functools
import os
from pathlib import Path

LANGUAGES = ("en", "ja")


@functools.cache
def catalogue(lang: str, terms: str = "ml") -> dict[str, str]:
    """Every entry of one language, under dotted keys. Other `terms` put some in their own words."""
    return entries_of(lang) if terms == "ml" else catalogue(lang) | entries_of(f"{terms}.{lang}")


@functools.cache
def entries_of(name: str) -> dict[str, str]:
    import tomllib

    def flatten(table: dict[str, object], prefix: str) -> dict[str, str]:
        entries: dict[str, str] = {}
        for key, value in table.items():
            if isinstance(value, dict):
                entries |= flatten(value, f"{prefix}{key}.")
            else:
                entries[prefix + key] = str(value)
        return entries

    return flatten(tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8")), "")


def locale_language() -> str:
    """The language of the user's locale, or English where there is no catalogue for it."""
    import locale

    names = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, names), None) or locale.getlocale()[0] or ""
    return "ja" if name.lower().startswith("ja") else "en"
