"""A JSON file of the user's, changed without changing how it is saved."""

import json
import re
from codecs import BOM_UTF8
from pathlib import Path
from typing import Any

from hardwon.cli.basics import Failure, Json

INDENT = re.compile(rb"\n([ \t]+)\S")


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._saved = path.read_bytes() if path.exists() else b""
        self.settings = self._parse()

    @property
    def is_changed(self) -> bool:
        return self.settings != self._parse()

    def section(self, name: str) -> Json:
        section: Json = self.expect(self.settings.get(name, {}), dict, name)
        return section

    def set_section(self, name: str, section: Json) -> None:
        if section:
            self.settings[name] = section
        else:
            self.settings.pop(name, None)

    def expect(self, value: Any, kind: type, name: str) -> Any:
        if not isinstance(value, kind):
            raise self._refusal(f"{name} must be a JSON {'object' if kind is dict else 'array'}")
        return value

    def content(self) -> bytes | None:
        """None once nothing is left in it. Deleting a link would leave its target as it is."""
        if not self.settings and not self.path.is_symlink():
            return None
        indent = found[1].decode() if (found := INDENT.search(self._saved)) else "  "
        text = json.dumps(self.settings, indent=indent, ensure_ascii=False)
        if self._saved.endswith(b"\n") or not self._saved:
            text += "\n"
        if b"\r\n" in self._saved:
            text = text.replace("\n", "\r\n")
        mark = BOM_UTF8 if self._saved.startswith(BOM_UTF8) else b""
        return mark + text.encode(errors="backslashreplace")

    def _parse(self) -> Json:
        try:
            text = self._saved.decode("utf-8-sig")
            value = json.loads(text) if text.strip() else {}
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"it is not valid JSON in UTF-8 ({error})") from None
        settings: Json = self.expect(value, dict, "it")
        return settings

    def _refusal(self, reason: str) -> Failure:
        return Failure(f"Cannot change {self.path}: {reason}. Mend it and run this again.")
