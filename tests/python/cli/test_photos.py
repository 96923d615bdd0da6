"""Photos as people have them give the pixels that the clean RGB file gives."""

import numpy as np
import pytest
from PIL import ExifTags, Image

from tilefuse import InvalidInput
from tilefuse.vision.photo import Framing, Size, load_photo
from tilefuse.vision.picture import draw_beside, principal_colours

COLOUR = np.random.default_rng(0).integers(0, 256, (13, 17, 3), np.uint8)
GREY = COLOUR[..., 0]
GREY_AS_RGB = np.dstack([GREY] * 3)
PALETTE = COLOUR.reshape(-1, 3)[:16]


def paletted():
    image = Image.fromarray(GREY % 16)
    image.putpalette(PALETTE.tobytes())
    return image


@pytest.mark.parametrize(
    ("name", "image", "options", "expected"),
    [
        ("été à l'île [1].png", Image.fromarray(COLOUR), {}, COLOUR),
        ("wrong-suffix.jpg", Image.fromarray(COLOUR), {"format": "BMP"}, COLOUR),
        ("lossless.webp", Image.fromarray(COLOUR), {"lossless": True}, COLOUR),
        ("alpha.png", Image.fromarray(np.dstack([COLOUR, GREY])), {}, COLOUR),
        ("cmyk.tif", Image.fromarray(COLOUR).convert("CMYK"), {}, COLOUR),
        ("grey.png", Image.fromarray(GREY), {}, GREY_AS_RGB),
        ("grey-alpha.png", Image.fromarray(COLOUR[..., :2]), {}, GREY_AS_RGB),
        ("deep.png", Image.fromarray(GREY * np.uint16(257)), {}, GREY_AS_RGB),
        ("deep.pgm", Image.fromarray(GREY * np.int32(257)), {}, GREY_AS_RGB),
        ("deep-big-endian.tif", Image.fromarray((GREY * np.uint16(256)).astype(">u2")), {}, GREY_AS_RGB),
        ("float.tif", Image.fromarray(GREY / np.float32(255)), {}, GREY_AS_RGB),
        ("one-bit.png", Image.fromarray(GREY > 99), {}, (GREY_AS_RGB > 99) * 255),
        ("palette.png", paletted(), {"transparency": bytes(range(16))}, PALETTE[GREY % 16]),
        ("palette.gif", paletted(), {}, PALETTE[GREY % 16]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.filterwarnings("error")
def test_every_kind_of_file_gives_the_same_pixels(tmp_path, name, image, options, expected):
    image.save(tmp_path / name, **options)
    np.testing.assert_array_equal(load_photo(tmp_path / name), expected)


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied(tmp_path, orientation, suffix):
    turned = COLOUR.swapaxes(0, 1)
    stored = [COLOUR, COLOUR[:, ::-1], COLOUR[::-1, ::-1], COLOUR[::-1]]
    stored += [turned, turned[::-1], turned[::-1, ::-1], turned[:, ::-1]]
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(stored[orientation - 1]).save(tmp_path / f"photo.{suffix}", exif=exif)
    np.testing.assert_array_equal(load_photo(tmp_path / f"photo.{suffix}"), COLOUR)


def test_a_cmyk_jpeg_is_not_inverted(tmp_path):
    Image.new("RGB", (16, 16), (200, 100, 30)).convert("CMYK").save(tmp_path / "print.jpg", quality=100)
    np.testing.assert_allclose(load_photo(tmp_path / "print.jpg").getpixel((8, 8)), (200, 100, 30), atol=2)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "bmp", "gif"])
@pytest.mark.parametrize("kept", [0, 0.02, 0.8])
def test_a_truncated_file_is_refused(tmp_path, suffix, kept):
    path = tmp_path / f"photo.{suffix}"
    Image.fromarray(np.tile(COLOUR, (5, 5, 1))).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InvalidInput, match="cannot read the image"):
        load_photo(path)


def test_samples_of_unknown_scale_are_refused(tmp_path):
    Image.fromarray(GREY.astype(np.float32)).save(tmp_path / "depth.tif")
    with pytest.raises(InvalidInput, match="outside 0 to 1"):
        load_photo(tmp_path / "depth.tif")
    Image.fromarray(GREY.astype(np.int32)).save(tmp_path / "wide.tif")
    with pytest.raises(InvalidInput, match="32-bit integers"):
        load_photo(tmp_path / "wide.tif")


@pytest.mark.parametrize("zoom", [None, 1, 256 / 224])
def test_any_photo_is_brought_to_the_size_and_one_of_that_size_is_left_alone(zoom):
    framing = Framing(zoom, Image.Resampling.BICUBIC)
    np.testing.assert_array_equal(framing.apply(Image.fromarray(COLOUR), Size(13, 17)), COLOUR)
    for sides in [(1, 1), (1, 9001), (9001, 2), (223, 225), (1023, 767)]:
        framed = framing.apply(Image.new("RGB", sides, (1, 2, 3)), Size(224, 308))
        np.testing.assert_array_equal(framed, np.full((224, 308, 3), (1, 2, 3)))


def test_colours_follow_the_three_largest_components():
    generator = np.random.default_rng(0)
    causes = generator.normal(size=(2000, 3))
    directions = np.linalg.qr(generator.normal(size=(20, 3)))[0].T
    colours = principal_colours((causes * (9, 3, 1) @ directions + 50).astype(np.float32))
    assert all(abs(np.corrcoef(colours[:, channel], causes[:, channel])[0, 1]) > 0.98 for channel in range(3))


def test_a_single_patch_can_be_drawn():
    picture = np.asarray(draw_beside(Image.fromarray(COLOUR), np.ones((1, 8), np.float32), Size(1, 1), 12))
    np.testing.assert_array_equal(picture[:, :12], COLOUR[:12, :12])
    assert not picture[:, -12:].any()
