"""Keys come from the environment, and are taken out of every text that leaves this package."""

import os
import re

_SECRET_NAME = re.compile(r"(?:^|_)(?:KEY|TOKEN|SECRET|PASSWORD)(?:_|$)")
# A provider that rejects a key often echoes its two ends, with stars between.
_SECRET_SHAPE = re.compile(r"\bsk-[\w*.-]{8,}|(?<=://)[^/\s@]+(?=@)|(?<=Bearer )\S{8,}")
_SHORTEST = 8


def scrub(text: str) -> str:
    keys = {value.strip() for name, value in os.environ.items() if _SECRET_NAME.search(name.upper())}
    for key in sorted(keys, key=len, reverse=True):
        if len(key) >= _SHORTEST:
            text = text.replace(key, "[secret]")
    return _SECRET_SHAPE.sub("[secret]", text)
