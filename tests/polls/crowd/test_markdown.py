import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polls.crowd.content.markdown import markdown_html, markdown_words


def words_of(html):
    return re.sub("<[^>]*>", "", html).strip()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("|a|b|\n|-:|-|\n|1|2|", '<td class="align-right">1</td>'),
        ("```python\ndef f(): pass\n```", '<span class="code-k">def</span>'),
        ("```unheard-of\n  a < b\n```", "<code>  a &lt; b\n</code>"),
        ("    indented", "<code>indented\n</code></pre>"),
        ("# Title", "<h3>Title</h3>"),
        ("3. third", '<ol start="3">'),
        ("roses\nviolets", "roses<br>"),
        ("$x^2$", "<math><msup><mi>x</mi><mn>2</mn></msup></math>"),
        (r"so \( a_1 * b_1 \iff c \)", "so <math><msub><mi>a</mi>"),
        ("So:\n\\[\na\n- b\n=\nc\n\\]", '<math display="block"><mi>a</mi><mo>−</mo><mi>b</mi><mo>=</mo>'),
        (r"$$\begin{aligned}a&=b\end{aligned}$$", '<mtd class="align-right">'),
        (r"$\nonsense{x}$", r"<code>\nonsense{x}</code>"),
        (r"$\def\a{x}\a$", r"<code>\def\a{x}\a</code>"),
        ("`$a$`", "<code>$a$</code>"),
    ],
)
def test_what_is_drawn(text, expected):
    assert expected in markdown_html(text)


@pytest.mark.parametrize("text", ["From $5 to $10.", "It is $5, or $6 with tax, or $7.", "$5-$10", "$ and $"])
def test_prices_are_not_formulas(text):
    assert markdown_html(text) == f"<p>{text}</p>\n"


def test_links_and_pictures_keep_their_words_and_lose_their_addresses():
    html = markdown_html("[a](https://x.invalid/?from=big) ![b](big.png 'big') [c][1] [d](javascript:big)\n\n[1]: /big")
    assert (words_of(html), "big" in html) == ("a [b] c d", False)


def test_a_formula_too_deep_for_the_converter_is_shown_as_written():
    assert "<math" not in markdown_html("$$\n" + "{" * 9000 + "}" * 9000 + "\n$$")


class Tags(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "img", "a", "iframe", "svg", "style", "form", "input", "link", "meta")
        assert not [name for name, _value in attributes if re.match("on|style|id|name|.*href|src", name)]


PIECES = ["<script>", "<img src=x onerror=a>", "<svg>", "[a](b)", "![a](b)", "$", "$$", r"\text{", "}", r"\color{red}"]
PIECES += [r"\label{a}", r"\eqref{a}", "\n", "```", "|", "-", '"', " ", "<!--", "</math>", "&lt;", "<a:b>"]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_no_text_makes_an_active_element(pieces):
    Tags().feed(markdown_html("".join(pieces)))


def test_an_excerpt_has_the_words_without_the_marks():
    text = "# Plan\n\n1. **Boil** [water](https://example.org)\nslowly\n2. `stir`, $x^2$ <b>\n\n```c\nint a;\n```"
    assert markdown_words(text) == "Plan Boil water slowly stir, x^2 <b> int a;"
