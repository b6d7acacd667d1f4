"""Pictures, scans, drawings and PDFs as WebP pages. Only pixels are kept, so no script, link or metadata survives."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pypdfium2
import resvg_py
from PIL import Image, ImageSequence

from polls.core.converting import Converted, Unusable
from polls.core.pixels import pixels_of
from polls.crowd.media.limits import MAX_ANIMATION_PIXELS, MAX_PAGES

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "TIFF")
FULL_SIDE = 4096  # an A4 scan at 350 dpi
PREVIEW_SIDE = 1280
DRAWING_SIDE = 2048
PDF_DPI = 200
POINTS_PER_INCH = 72
QUALITY = 88
# Browsers show a frame for this long if its file asks for 10 ms or less.
USUAL_FRAME_MS = 100
SVG = "http://www.w3.org/2000/svg"
# The renderer would read any other reference from the server's disk.
OWN_REFERENCE = re.compile(r"#[^/]*|data:image/(png|jpeg|jpg|gif|webp);base64,[\w+/=\s]*")
FONTS = ("DejaVu Sans", "Liberation Sans", "Arial", "Noto Sans")


def convert_picture(source: Path, folder: Path) -> Converted:
    with Image.open(source, formats=FORMATS) as image:
        # A phone's JPEG may carry a depth map as a second frame.
        frames = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
        if frames == 1:
            return _pages("picture", [pixels_of(image, FULL_SIDE)], folder)
        if image.format != "TIFF":
            return _animation(image, folder)
        _check_pages(frames)
        return _pages("document", (pixels_of(page, FULL_SIDE) for page in ImageSequence.Iterator(image)), folder)


def convert_pdf(source: Path, folder: Path) -> Converted:
    with pypdfium2.PdfDocument(source) as document:
        _check_pages(len(document))
        document.init_forms()  # or what was typed into a form would be missing
        return _pages("document", _rendered(document), folder)


def convert_drawing(source: Path, folder: Path) -> Converted:
    root = ElementTree.parse(source).getroot()
    if root.tag == "svg":
        root.set("xmlns", SVG)
    for element in root.iter():
        for name, value in list(element.attrib.items()):
            if name.endswith("href") and not OWN_REFERENCE.fullmatch(value):
                del element.attrib[name]
    has_text = any(element.tag.rpartition("}")[2] == "text" for element in root.iter())
    drawn = _drawn(ElementTree.tostring(root, "unicode"), _font() if has_text else None, background="white")
    return _pages("picture", [pixels_of(drawn, DRAWING_SIDE)], folder)


def _check_pages(pages: int) -> None:
    if pages > MAX_PAGES:
        raise Unusable("media-too-many-pages", limit=MAX_PAGES)


def _rendered(document: pypdfium2.PdfDocument) -> Iterator[Image.Image]:
    for page in document:
        scale = min(PDF_DPI / POINTS_PER_INCH, FULL_SIDE / max(page.get_size()))
        yield page.render(scale=scale).to_pil()


def _drawn(svg: str, font: str | None, background: str | None = None, side: int = DRAWING_SIDE) -> Image.Image:
    families: Any = {f"{name}_family": font for name in ("font", "serif", "sans_serif", "monospace")}
    png = resvg_py.svg_to_bytes(svg, width=side, height=side, dpi=96, background=background, **families)
    return Image.open(BytesIO(png))


@cache
def _font() -> str:
    """The renderer leaves text out, and says nothing, if it lacks the font."""
    sample = f'<svg xmlns="{SVG}" viewBox="0 0 20 20"><text y="16">H</text></svg>'
    for font in FONTS:
        if _drawn(sample, font, side=20).getbbox():
            return font
    raise Unusable("media-needs-font", fonts=list(FONTS))


def _pages(kind: str, images: Iterable[Image.Image], folder: Path) -> Converted:
    pages = []
    for number, image in enumerate(images, 1):
        size, preview = image.size, f"{number}.webp"
        full = f"{number}-full.webp" if max(size) > PREVIEW_SIDE else preview
        image.save(folder / full, quality=QUALITY, method=2)
        if full != preview:
            image.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE))
            image.save(folder / preview, quality=QUALITY, method=2)
        pages.append([preview, full, *size])
    return {"kind": kind, "pages": pages}


def _animation(image: Image.Image, folder: Path) -> Converted:
    frames, durations = list[Image.Image](), []
    for frame in ImageSequence.Iterator(image):
        frames.append(pixels_of(frame, PREVIEW_SIDE))
        if len(frames) * frames[0].width * frames[0].height > MAX_ANIMATION_PIXELS:
            raise Unusable("media-animation-too-long", megapixels=MAX_ANIMATION_PIXELS // 10**6)
        asked = round(frame.info.get("duration", 0))
        durations.append(asked if asked > 10 else USUAL_FRAME_MS)
    name = "1.webp"
    frames[0].save(folder / name, save_all=True, append_images=frames[1:], duration=durations, quality=QUALITY)
    return {"kind": "picture", "pages": [[name, name, *frames[0].size]]}
