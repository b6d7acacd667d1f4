"""The converter for a crowd job's media; see `polls.core.converting`."""

import re
import sys
from collections.abc import Callable
from pathlib import Path

from PIL import Image

from polls.core.converting import Converted, Unusable, convert_all
from polls.core.pixels import too_fine
from polls.crowd.media.limits import MAX_CONVERTED_BYTES
from polls.crowd.media.pages import convert_drawing, convert_pdf, convert_picture
from polls.crowd.media.recordings import convert_recording

HEAD_BYTES = 1024
# By how a file starts, whatever its name says. Any other may be a recording.
CONVERTERS: dict[bytes, Callable[[Path, Path], Converted]] = {
    rb"\xff\xd8\xff|\x89PNG|GIF8|RIFF....WEBP|II\*\0|MM\0\*": convert_picture,
    # Pictures in a video's container. HEIC is refused there, and would otherwise pass as a video of one of its tiles.
    rb"....ftyp(avi[fs]|he[iv][cx]|m[is]f1)": convert_picture,
    rb"(\xef\xbb\xbf)?\s*%PDF-": convert_pdf,
    rb"(\xef\xbb\xbf)?\s*<": convert_drawing,
}


def convert_file(source: Path, parts: Path) -> Converted:
    with source.open("rb") as file:
        head = file.read(HEAD_BYTES)
    known = (each for start, each in CONVERTERS.items() if re.match(start, head, re.DOTALL))
    try:
        return next(known, convert_recording)(source, parts)
    except Image.DecompressionBombError:
        raise too_fine() from None


def main(folders: list[str]) -> None:
    written = 0

    def convert(source: Path, parts: Path) -> Converted:
        nonlocal written
        outcome = convert_file(source, parts)
        written += sum(part.stat().st_size for part in parts.iterdir())
        if written > MAX_CONVERTED_BYTES:
            raise Unusable("media-too-much", megabytes=MAX_CONVERTED_BYTES >> 20)
        return outcome

    convert_all(convert, folders)


if __name__ == "__main__":
    main(sys.argv[1:])
