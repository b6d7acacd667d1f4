"""A picture's pixels and nothing else. As a program, it is the converter for options' pictures and for logos."""

import sys
from functools import partial
from pathlib import Path

from PIL import Image, ImageOps

from polls.core.converting import Converted, Unusable, convert_all

MAX_PIXELS = 50_000_000
FORMATS = ("JPEG", "PNG", "WEBP", "GIF")


def pixels_of(source: Image.Image, longest_side: int) -> Image.Image:
    """The present frame: upright, scaled down and without metadata. Raises DecompressionBombError above the limit."""
    if source.width * source.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    source.draft("RGB", (longest_side, longest_side))
    image = ImageOps.exif_transpose(source)
    if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip to white
        image = image.point(lambda level: level / 256)
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((longest_side, longest_side))
    image.info.clear()
    return image


def too_fine() -> Unusable:
    return Unusable("picture-too-fine", megapixels=MAX_PIXELS // 10**6)


def convert_still(format: str, size: tuple[int, int], source: Path, parts: Path) -> Converted:
    """Writes the part `picture`, which fits into `size`."""
    try:
        with Image.open(source, formats=FORMATS) as image:
            pixels = pixels_of(image, max(size))
    except Image.DecompressionBombError:
        raise too_fine() from None
    pixels.thumbnail(size)
    pixels.save(parts / "picture", format, quality=78, optimize=True)
    return {"width": pixels.width, "height": pixels.height}


if __name__ == "__main__":
    format, width, height, *folders = sys.argv[1:]
    convert_all(partial(convert_still, format, (int(width), int(height))), folders)
