"""Finds a site's pages and forms by following its links."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import parse_qsl, urljoin, urlsplit

PAGES_OF_A_KIND = 4  # Proposals, for one, differ by their kind and status.


@dataclass
class Form:
    """A link counts as a form, whose fields are its query."""

    method: str
    path: str
    fields: dict[str, str] = field(default_factory=dict)

    @property
    def route(self) -> str:
        return re.sub(r"/\d+/", "/0/", self.path)


class Page(HTMLParser):
    def __init__(self, path: str, html: str) -> None:
        super().__init__()
        self.path, self.forms = path, []
        self._open, self._textarea = Form("GET", path), ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "form":
            self._open = self._add(given.get("method", "GET").upper(), given.get("action", ""))
        for name, method in [("href", "GET"), ("hx-get", "GET"), ("hx-post", "POST")]:
            if name in given and tag != "link":
                self._add(method, given[name], self._open.fields if method == "POST" else None)
        if "formaction" in given:
            self._add("POST", given["formaction"], self._open.fields)
        if name := given.get("name") if tag in ("input", "select", "textarea", "button") else "":
            self._open.fields.setdefault(name, given.get("value", ""))
            self._textarea, self._select = name * (tag == "textarea"), name
        elif tag == "option" and ("selected" in given or not self._open.fields[self._select]):
            self._open.fields[self._select] = given.get("value", "")

    def handle_data(self, data: str) -> None:
        if self._textarea:
            self._open.fields[self._textarea], self._textarea = data.strip(), ""

    def _add(self, method: str, address: str, fields: dict[str, str] | None = None) -> Form:
        url = urlsplit(urljoin(self.path, address))
        form = Form(method, url.path, dict(parse_qsl(url.query)) if fields is None else fields)
        if not url.netloc:
            self.forms.append(form)
        return form


def forms_from(start: str, html_of: Callable[[Form], str]) -> Iterator[Form]:
    waiting, read = [Form("GET", start)], {}
    for form in waiting:
        yield form
        paths = read.setdefault((form.route, *sorted(form.fields)), set())
        if form.method == "GET" and form.path not in paths and len(paths) < PAGES_OF_A_KIND:
            paths.add(form.path)
            waiting += Page(form.path, html_of(form)).forms
