"""Cores and work splits. The literal answers are those of ttnn 0.81.1."""

import random

import pytest

from tilefuse import InvalidInput, ttnn


def cores(*rectangles):
    return ttnn.CoreRangeSet([ttnn.CoreRange((x0, y0), (x1, y1)) for x0, y0, x1, y1 in rectangles])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (((4, 3), 30), "(12, {[0-0 - 3-2]}, {[0-0 - 1-2]}, {[2-0 - 3-2]}, 3, 2)"),
        (((4, 3), 30, True), "(12, {[0-0 - 3-2]}, {[0-0 - 3-0], [0-1 - 1-1]}, {[2-1 - 3-1], [0-2 - 3-2]}, 3, 2)"),
        (((4, 3), 13, True), "(12, {[0-0 - 3-2]}, {[0-0 - 0-0]}, {[1-0 - 3-0], [0-1 - 3-2]}, 2, 1)"),
        (((4, 3), 5), "(5, {[0-0 - 0-2], [1-0 - 1-1]}, {[0-0 - 0-2], [1-0 - 1-1]}, {}, 1, 0)"),
        (((4, 3), 0), "(0, {}, {}, {}, 0, 0)"),
        (
            (cores((1, 1, 4, 3)), 29),
            "(12, {[1-1 - 4-3]}, {[1-1 - 1-3], [2-1 - 2-2]}, {[2-3 - 2-3], [3-1 - 4-3]}, 3, 2)",
        ),
    ],
)
def test_work_is_split_as_in_ttnn(arguments, expected):
    assert repr(ttnn.split_work_to_cores(*arguments)) == expected


def test_cores_are_counted_down_columns_unless_row_wise():
    assert ttnn.num_cores_to_corerangeset(7, ttnn.CoreCoord(4, 3)) == cores((0, 0, 1, 2), (2, 0, 2, 0))
    assert ttnn.num_cores_to_corerangeset(9, ttnn.CoreCoord(4, 3), True) == cores((0, 0, 3, 1), (0, 2, 0, 2))
    assert ttnn.grid_to_cores(5, 2, 3) == [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1)]
    assert ttnn.grid_to_cores((0, 0), (1, 1), row_wise=True) == [(0, 0), (1, 0), (0, 1), (1, 1)]


def test_a_list_of_ranges_keeps_its_order_and_a_set_is_sorted():
    ranges = cores((3, 0, 3, 0), (0, 3, 1, 3), (0, 0, 1, 1)).ranges()
    assert ttnn.CoreRangeSet(ranges).ranges() == ranges
    assert ttnn.CoreRangeSet(set(ranges)).ranges() == ranges[::-1]


def test_merge_and_subtract_are_union_and_difference():
    assert cores((0, 0, 1, 1)).merge(cores((1, 1, 3, 2))) == cores((0, 0, 1, 0), (0, 1, 3, 1), (1, 2, 3, 2))
    generator = random.Random(0)
    for _ in range(50):
        spans = [sorted(generator.choices(range(6), k=2)) for _ in range(4)]
        first, second = (cores((xs[0], ys[0], xs[1], ys[1])) for xs, ys in (spans[:2], spans[2:]))
        members = [set(ttnn.corerange_to_cores(each)) for each in (first, second)]
        assert set(ttnn.corerange_to_cores(first.merge(second))) == members[0] | members[1]
        assert set(ttnn.corerange_to_cores(first.subtract(second))) == members[0] - members[1]


@pytest.mark.parametrize(
    ("whole", "holes", "expected"),
    [
        ([(0, 0, 4, 4)], [(1, 1, 2, 2)], "{[0-0 - 0-4], [3-0 - 4-4], [1-0 - 2-0], [1-3 - 2-4]}"),
        ([(0, 0, 4, 4)], [(0, 0, 0, 0)], "{[1-0 - 4-4], [0-1 - 0-4]}"),
        ([(3, 0, 4, 4), (0, 0, 2, 1)], [(1, 1, 3, 1)], "{[0-0 - 0-1], [4-0 - 4-1], [1-0 - 3-0], [3-2 - 4-4]}"),
        (
            [(0, 0, 4, 4)],
            [(1, 1, 1, 1), (3, 3, 3, 3)],
            "{[0-0 - 0-4], [2-0 - 2-4], [4-0 - 4-4], [3-0 - 3-2], [3-4 - 3-4], [1-0 - 1-0], [1-2 - 1-4]}",
        ),
    ],
)
def test_subtract_leaves_the_cores_in_ttnns_order(whole, holes, expected):
    assert repr(cores(*whole).subtract(cores(*holes))) == expected


@pytest.mark.parametrize(("dtype", "width"), [(ttnn.float32, 80), (ttnn.bfloat16, 96), (ttnn.uint8, 128)])
def test_row_major_blocks_are_as_wide_as_ttnns(dtype, width):
    spec = ttnn.TensorSpec([2, 100, 200], dtype, ttnn.ROW_MAJOR_LAYOUT, ttnn.BufferType.L1)
    assert spec.block_sharded(cores((0, 0, 2, 1))).memory_config.shard_spec.shape == [100, width]
    assert spec.width_sharded(cores((0, 0, 2, 1))).memory_config.shard_spec.shape == [200, 34]


def test_impossible_cores_are_refused():
    with pytest.raises(InvalidInput, match="before the start"):
        cores((1, 1, 0, 0))
    with pytest.raises(InvalidInput, match="overlap"):
        cores((0, 1, 2, 1), (1, 0, 1, 2))
    with pytest.raises(InvalidInput, match="13 cores"):
        ttnn.num_cores_to_corerangeset(13, (4, 3))
    with pytest.raises(TypeError, match="negative"):
        ttnn.CoreCoord(-1, 0)
