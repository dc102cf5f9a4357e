"""Finding a font that has the letters of a user's words."""

from contextlib import suppress
from functools import cache

from PIL import ImageFont

# Pillow brings only Latin letters, so names are set in the first of these that has theirs.
FONTS = (
    *("DejaVuSans.ttf", "arial.ttf", "Arial Unicode.ttf", "msyh.ttc", "malgun.ttf"),
    *("NotoSansCJK-Regular.ttc", "LiberationSans-Regular.ttf"),
)
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


@cache
def font_for(text: str, size: int) -> Font:
    def lacking(font: Font) -> int:
        unknown = bytes(font.getmask("\U0010fffd"))
        return sum(bytes(font.getmask(letter)) == unknown for letter in set(text) - {" "})

    found: list[Font] = []
    for name in FONTS:
        with suppress(OSError):
            found.append(ImageFont.truetype(name, size))
    return min([*found, ImageFont.load_default(size)], key=lacking)
