# SPDX-License-Identifier: GPL-2.0-only
"""A byte stream from the guest, cut into answers at the agent's end lines."""

import re
from typing import BinaryIO


class Answer:
    """What one stream carries up to the line "TOKEN STATUS"."""

    def __init__(self, token: bytes, echo: BinaryIO | None = None) -> None:
        self._token = token
        self._echo = echo
        self._data = bytearray()
        self.rest = b""  # bytes that may begin the end line, or that came after it
        self.status: int | None = None

    def feed(self, chunk: bytes) -> None:
        data = self.rest + chunk
        if end := re.search(re.escape(self._token) + rb" (\d+)\n", data):
            self.status = int(end[1])
            data, self.rest = data[:end.start()], data[end.end():]
        else:
            cut = data.rfind(self._token[:1])
            if cut < 0 or not self._token.startswith(data[cut:cut + len(self._token)]):
                cut = len(data)
            data, self.rest = data[:cut], data[cut:]
        self._data += data
        if self._echo:
            self._echo.write(data)
            self._echo.flush()

    @property
    def text(self) -> str:
        return self._data.decode(errors="replace")
