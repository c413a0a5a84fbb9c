"""The files that the app was given. A request names one by its key, and never by a path."""

import itertools
import re
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from hantei.errors import InputError

#: The most that one upload may hold.
MOST_BYTES = 2_000_000_000
EXAMPLES = {path.stem: path for path in sorted(Path(__file__).with_name("examples").glob("*.csv"))}
_UNFIT_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"|?*\ud800-\udfff]')
_LONGEST_STEM = 60


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._paths = dict(EXAMPLES)
        self._numbers = itertools.count(1)

    def add(self, files: Iterable[tuple[str, IO[bytes]]], beside: Iterable[str]) -> list[str]:
        """Returns their keys. Each name is made to differ from those `beside` it."""
        taken = {self[key].name.casefold() for key in beside}
        folder, keys = self._folder / str(next(self._numbers)), []
        folder.mkdir()
        for name, content in files:
            own = Path(
                _UNFIT_IN_A_NAME.sub("_", re.split(r"[/\\]", name)[-1]).strip(". ") or "data"
            )
            path = folder / (own.stem[:_LONGEST_STEM] + own.suffix[:10])
            stem, numbers = path.stem, itertools.count(2)
            while path.name.casefold() in taken:
                path = path.with_stem(f"{stem} ({next(numbers)})")
            taken.add(path.name.casefold())
            with path.open("xb") as stream:
                shutil.copyfileobj(content, stream)
            keys.append(secrets.token_hex(6))
            self._paths[keys[-1]] = path
        return keys

    def __getitem__(self, key: str) -> Path:
        if key not in self._paths:
            raise InputError("upload-gone")
        return self._paths[key]

    def without_folders(self, text: str) -> str:
        """A message with each file under the name that the person knows."""
        for path in list(self._paths.values()):
            text = text.replace(str(path), path.name)
        return text
