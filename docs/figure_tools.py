"""Tables and SVG marks, for the scripts that write the figures."""

import math
import re
import sys
from html import escape


def rounded(number):
    """Three significant digits, or all before the point."""
    value = float(number)
    return f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f}" if value > 0 else "0"


def markdown(header, rows):
    lines = [header, ["---", *("--:" for _ in header[1:])], *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def fill_page(path, parts):
    """Puts each part between its page's marks `<!-- name -->` and `<!-- end -->`."""
    page = path.read_text(encoding="utf-8")
    for name, part in parts.items():
        start, end = f"<!-- {name} -->", "<!-- end -->"
        page, found = re.subn(f"(?s){start}.*?{end}", f"{start}\n\n{part}\n{end}", page)
        if found != 1:
            sys.exit(f"{path} should have one part marked {start}")
    path.write_text(page, encoding="utf-8")


def text(x, y, words, style=""):
    return f'<text x="{x:.1f}" y="{y + 4}" {style}>{escape(words)}</text>'


def dot(x, y, colour, hollow=False):
    fill = "white" if hollow else colour
    return f'<circle cx="{x:.1f}" cy="{y}" r="4.5" fill="{fill}" stroke="{colour}" stroke-width="1.5"/>'


def line(x1, y1, x2, y2, colour):
    return f'<line x1="{x1:.1f}" y1="{y1}" x2="{x2:.1f}" y2="{y2}" stroke="{colour}"/>'


def svg(width, height, marks):
    frame = f'width="{width}" height="{height}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {frame} font-family="sans-serif" font-size="12" fill="#222222">'
    return "\n".join([opening, f'<rect {frame} fill="white"/>', *marks, "</svg>\n"])
