"""Runs axe-core on open pages, and collects what it finds serious."""

AXE = "axe-core@4.14.1"
RUN = """async (options) => {
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false, ...options });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id} at ${node.target}`));
}"""
STYLESHEETS = "[...document.styleSheets].map((sheet) => sheet.href).join()"
# This rule is slow, and what it finds is never more than moderate.
IN_LIGHT = {"rules": {"region": {"enabled": False}}}
IN_DARK = {"runOnly": ["color-contrast"]}


class Audit:
    def __init__(self, npm_install):
        self.script = npm_install(AXE) / "node_modules/axe-core/axe.min.js"
        self.findings, self.seen_in_dark = [], set()

    def prepare(self, *pages):
        for page in pages:
            page.add_init_script(path=self.script)  # The CSP would refuse a script element.

    def check(self, page):
        """The dark scheme changes only colours, so it is tried once for each set of styles."""
        self._run(page, "light", IN_LIGHT)
        if (styles := page.evaluate(STYLESHEETS)) not in self.seen_in_dark:
            self.seen_in_dark.add(styles)
            page.emulate_media(color_scheme="dark")
            self._run(page, "dark", IN_DARK)
            page.emulate_media(color_scheme="light")

    def _run(self, page, scheme, options):
        self.findings += [f"{page.url} ({scheme}): {each}" for each in page.evaluate(RUN, options)]
