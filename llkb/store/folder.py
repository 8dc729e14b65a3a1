"""A store as ARTK keeps it: a folder of files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from llkb.errors import LLKBError
from llkb.store.contents import Store, is_enabled
from llkb.store.disk import read_json, read_yaml, write_json
from llkb.store.locking import locked

DEFAULT_ROOT = ".artk/llkb"
FILES = {
    "lessons_file": "lessons.json",
    "components_file": "components.json",
    "analytics": "analytics.json",
}


@dataclass(frozen=True)
class Folder:
    root: Path

    def read(self, *, even_if_disabled: bool = False) -> Store:
        config = self._config(even_if_disabled)
        return Store(
            config, **{field: read_json(self.root / name) for field, name in FILES.items()}
        )

    @contextmanager
    def editing(self, *, even_if_disabled: bool = False) -> Iterator[Store]:
        """The store, under both of ARTK's locks. Call `save` before leaving."""
        self._config(even_if_disabled)
        with locked(self.root / "lessons.json"), locked(self.root / "components.json"):
            yield self.read(even_if_disabled=even_if_disabled)

    def save(self, store: Store, *fields: str) -> None:
        """Writes those of the store's `FILES` that are named."""
        for field in fields:
            write_json(self.root / FILES[field], getattr(store, field))

    def _config(self, even_if_disabled: bool) -> dict[str, object]:
        file = self.root / "config.yml"
        if not file.is_file():
            raise LLKBError(
                f"There is no LLKB at {self.root}, as it has no config.yml."
                " Run `hardwon llkb init`, or name yours with --llkb-root."
            )
        config = read_yaml(file)
        if not (is_enabled(config) or even_if_disabled):
            raise LLKBError(f"The LLKB is disabled. Set `enabled: true` in {file}.")
        return config
