"""Code blocks, coloured by classes that prose.css styles."""

from django.utils.html import escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

# Lexers are regular expressions, and some are slow on long input. These few are well worn.
LANGUAGES = frozenset(
    """awk bash c c# c++ console cpp csharp css diff docker dockerfile elixir erb go graphql hcl
    html ini java javascript js json jsx kotlin lua make makefile markdown md nginx php powershell
    py python rb ruby rust scala scss sh shell sql swift terraform toml ts tsx typescript xml yaml
    zsh""".split()  # noqa: SIM905
)
ALIASES = {"jsonc": "json", "jsonl": "json", "mjs": "js", "patch": "diff", "yml": "yaml"}
MAX_COLOURED_LENGTH = 8_000

_FORMATTER = HtmlFormatter(nowrap=True, classprefix="token-")


def code_block(code: str, language: str = "") -> str:
    language = ALIASES.get(language, language)
    if language in LANGUAGES and (len(code) <= MAX_COLOURED_LENGTH or language == "diff"):
        html = highlight(code, get_lexer_by_name(language, stripnl=False), _FORMATTER)
    else:
        html = escape(code)
    # Focusable, so that a long line can be scrolled by keyboard.
    return f'<pre tabindex="0"><code>{html}</code></pre>'
