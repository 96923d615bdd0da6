"""Image rows to pixel pages and to patches, which must be exact."""

import numpy as np
import pytest
from formulas import BOARDS

from tilefuse import InvalidInput, ops

MEAN = [123.675, 116.28, 103.53]
STD = [58.395, 57.12, 57.375]


def random_image(*shape):
    return np.random.default_rng(shape).integers(0, 256, (*shape, 3), dtype=np.uint8)


def nearest_bf16(values):
    mantissa, exponent = np.frexp(values)
    return np.ldexp(np.rint(mantissa * 256) / 256, exponent)


@pytest.fixture
def upload_rows(ttnn, upload):
    def upload_rows(image, **placement):
        return upload(image.reshape(*image.shape[:-2], -1), ttnn.uint8, ttnn.ROW_MAJOR_LAYOUT, **placement)

    return upload_rows


def pixel_pages(image, channels):
    return np.pad(image.reshape(-1, 3), [(0, 0), (0, channels - 3)])


@pytest.mark.parametrize("board", BOARDS)
def test_an_image_of_one_page_a_row_on_every_board(ttnn, open_device, upload_rows, download, board):
    image = random_image(224, 224)
    pixels = ops.expand_image(upload_rows(image, device=open_device(board)))
    assert (pixels.dtype, pixels.layout) == (ttnn.bfloat16, ttnn.ROW_MAJOR_LAYOUT)
    np.testing.assert_array_equal(download(pixels), pixel_pages(image, 16))


@pytest.mark.parametrize("shape", [(1, 1), (3, 7), (2, 5, 65), (111, 21), (2, 70_001), (250, 513)])
def test_any_width(upload_rows, download, shape):
    image = random_image(*shape)
    np.testing.assert_array_equal(download(ops.expand_image(upload_rows(image))), pixel_pages(image, 16))


@pytest.mark.parametrize("channels", [3, 4, 33, 1024])
def test_any_channel_count(upload_rows, download, channels):
    image = random_image(5, 43)
    np.testing.assert_array_equal(
        download(ops.expand_image(upload_rows(image), channels)), pixel_pages(image, channels)
    )


def test_in_l1(ttnn, upload_rows, download):
    image = random_image(40, 333)
    pixels = ops.expand_image(upload_rows(image, memory_config=ttnn.L1_MEMORY_CONFIG), 8)
    assert pixels.memory_config() == ttnn.L1_MEMORY_CONFIG
    np.testing.assert_array_equal(download(pixels), pixel_pages(image, 8))


@pytest.mark.parametrize(("mean", "std"), [(MEAN, STD), (128, 3), (0, 255), (-1e6, 1e-9), (0.5, 1e9)])
@pytest.mark.parametrize(("dtype", "rounded"), [("bfloat16", nearest_bf16), ("float32", np.float32)])
def test_normalisation_rounds_every_level_to_the_nearest(ttnn, upload_rows, download, mean, std, dtype, rounded):
    image = np.repeat(np.arange(256, dtype=np.uint8), 3).reshape(1, 256, 3)
    pixels = ops.expand_image(upload_rows(image), 4, mean, std, dtype=getattr(ttnn, dtype))
    np.testing.assert_array_equal(download(pixels), pixel_pages(rounded((image - np.float64(mean)) / std), 4))


@pytest.mark.parametrize(
    ("shape", "size", "leading_rows"),
    [((1, 224, 224), 14, 1), ((2, 50, 101), 16, 0), ((1, 9, 11), 1, 33), ((3, 20, 23), 3, 5), ((1, 64, 40), 32, 1)],
)
def test_patches(upload_rows, download, shape, size, leading_rows):
    image = random_image(*shape)
    batches, down, across = shape[0], shape[1] // size, shape[2] // size
    cut = nearest_bf16((image[:, : down * size, : across * size] - MEAN) / STD)
    expected = cut.reshape(batches, down, size, across, -1).swapaxes(2, 3).reshape(batches, down * across, -1)
    patches = ops.image_to_patches(upload_rows(image), size, MEAN, STD, leading_rows=leading_rows)
    np.testing.assert_array_equal(download(patches), np.pad(expected, [(0, 0), (leading_rows, 0), (0, 0)]))


def test_bad_images_and_options_are_refused(ttnn, upload, upload_rows):
    rows = upload_rows(random_image(8, 8))
    for call, message in [
        (
            lambda: ops.expand_image(upload(np.ones((8, 24)), ttnn.bfloat16)),
            "expand_image: the image must be row-major",
        ),
        (lambda: ops.expand_image(upload(np.ones((8, 24)), ttnn.bfloat16, ttnn.ROW_MAJOR_LAYOUT)), "must be UInt8"),
        (lambda: ops.expand_image(upload_rows(np.ones((8, 8, 4), np.uint8))), r"3 bytes a pixel, but .* \[8, 32\]"),
        (lambda: ops.expand_image(rows, 2), "channels must be from 3 to 1024, but is 2"),
        (lambda: ops.expand_image(rows, std=0), "standard deviation must be from .* but is 0"),
        (lambda: ops.expand_image(rows, mean=np.nan), "mean must lie within .* but is nan"),
        (lambda: ops.expand_image(rows, mean=[1, 2]), "mean must have 1 or 3 values, but has 2"),
        (lambda: ops.image_to_patches(rows, 9), "image_to_patches: the patch size .* 8x8 image, but is 9"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            call()
