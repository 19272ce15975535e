"""Names for the files and folders of a setting."""

from __future__ import annotations

import hashlib
import re

from mmimpute import Settings


def slug(settings: Settings) -> str:
    """A short name that is safe in a file name and differs between settings: 'ppr-alpha=0.3'."""
    changed = settings.without("save").changed()
    method = changed.pop("method")
    if not re.fullmatch("[a-z0-9_]+", method):
        # A user's method may be named by a path, as in `../mine.py:shrunk`.
        method = f"{re.sub('[^A-Za-z0-9]', '', method.rpartition(':')[2])}-{digest(method)}"
    words = [method]
    for key, value in changed.items():
        text = re.sub("[{}': ]", "", str(value)) if key == "simulate" else str(value)
        words.append(f"{key}={text if re.fullmatch('[A-Za-z0-9.,]{1,24}', text) else digest(text)}")
    name = "-".join(words).replace("_", "")
    return name if len(name) <= 60 else f"{name[:51]}-{digest(name)}"


def digest(text: str, length: int = 8) -> str:
    """`length` hexadecimal digits that stand for `text`."""
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:length]
