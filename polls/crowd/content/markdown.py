"""Markdown as HTML that runs nothing, loads nothing and holds no address.

HTML in the text is shown as text. A link keeps its words and a picture its description, since an address may name the
system that wrote it. What the parser makes is then cleaned against a list, so that one fault in it is not enough.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import find_lexer_class_by_name
from pygments.util import ClassNotFound

from polls.crowd.content.maths import read_maths

TAGS = set("p br hr h3 h4 h5 h6 ul ol li blockquote pre code em strong s span div table thead tbody tr th td".split())  # noqa: SIM905
MATHS_TAGS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "mpadded", "mphantom"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mmultiscripts", "mprescripts", "menclose"),
    *("mtable", "mtr", "mtd"),
}
MATHS_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "linethickness", "accent", "accentunder", "notation"),
    *("form", "stretchy", "symmetric", "largeop", "movablelimits", "lspace", "rspace", "minsize", "maxsize"),
    *("width", "height", "depth", "voffset", "columnspan"),
}
ATTRIBUTES = {"*": {"class", "tabindex"}, "ol": {"start"}} | dict.fromkeys(MATHS_TAGS, MATHS_ATTRIBUTES)
# The page has the two levels above.
HEADINGS = {"h1": "h3", "h2": "h4", "h3": "h5", "h4": "h6", "h5": "h6", "h6": "h6"}
# Some lexers take time in proportion to the square of a line's length.
LONGEST_HIGHLIGHTED_LINE = 500


@lru_cache(maxsize=512)
def markdown_html(text: str, *, one_line: bool = False) -> str:
    """With `one_line`, only what can stand in a line: emphasis, code and formulas."""
    html = _parser().renderInline(text) if one_line else _parser().render(text)
    return nh3.clean(html, tags=TAGS | MATHS_TAGS, attributes=ATTRIBUTES)


def markdown_words(text: str) -> str:
    """On one line and without the marks, for an excerpt. A formula stays as it was typed."""
    return " ".join(" ".join(map(_words_in, _parser().parse(text))).split())


def _words_in(token: Token) -> str:
    if token.children:
        return "".join(map(_words_in, token.children))
    return " " if token.type.endswith("break") else token.content


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("js-default", {"breaks": True, "maxNesting": 20}).use(read_maths)
    fixed = {
        "link_open": '<span class="item-link">',
        "link_close": "</span>",
        "table_open": '<div class="item-scroll" tabindex="0"><table>',
        "table_close": "</table></div>",
    }
    for name, html in fixed.items():
        parser.add_render_rule(name, lambda *_, html=html: html)
    drawn = {"image": _picture, "fence": _code, "code_block": _code, "th_open": _cell, "td_open": _cell}
    for name, draw in (drawn | {"heading_open": _heading, "heading_close": _heading}).items():
        parser.add_render_rule(name, lambda _self, tokens, at, *_, draw=draw: draw(tokens[at]))
    # Every address is dropped, and one that the parser turned down would be left in the text.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.render("")  # compiles the rules, which is not safe in several threads at once
    return parser


def _picture(token: Token) -> str:
    children: Sequence[Any] = token.children or ()
    return f'<span class="item-absent">[{escape("".join(child.content for child in children)) or "…"}]</span>'


def _heading(token: Token) -> str:
    return f"<{'/' if token.nesting < 0 else ''}{HEADINGS[token.tag]}>"


def _cell(token: Token) -> str:
    side = str(token.attrGet("style") or "").removeprefix("text-align:")
    return f'<{token.tag} class="align-{side}">' if side else f"<{token.tag}>"


def _code(token: Token) -> str:
    language = next(iter(token.info.split()), "")
    return f'<pre class="item-scroll" tabindex="0"><code>{_highlighted(token.content, language)}</code></pre>'


def _highlighted(code: str, language: str) -> str:
    if max(map(len, code.split("\n"))) > LONGEST_HIGHLIGHTED_LINE:
        return escape(code)
    try:
        lexer = find_lexer_class_by_name(language)(stripnl=False)
    except ClassNotFound:
        return escape(code)
    return str(highlight(code, lexer, HtmlFormatter(nowrap=True, classprefix="code-")))
