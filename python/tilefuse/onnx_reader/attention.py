"""ONNX's Attention, written out as exporters write it at older opsets, which the graph recognises."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilefuse.errors import InvalidInput
from tilefuse.onnx_reader.call import ANY, Call, Dynamic, Operand, Results, translates

HEADING = "Layers"


def _additive(call: Call, allowed: Operand) -> Operand:
    if isinstance(allowed, Dynamic):
        return call.op("where", allowed, 0, -np.inf)
    return np.where(allowed, np.float32(0), np.float32(-np.inf))


def _given_mask(call: Call, keys: int) -> Operand | None:
    """One that is too short forbids the keys after its end."""
    if (mask := call.optional(3)) is None:
        return None
    mask = _additive(call, mask) if mask.dtype == bool else mask
    if (missing := keys - mask.shape[-1]) < 0:
        raise InvalidInput(f"its mask has {mask.shape[-1]} keys, but there are {keys}")
    return call.op("pad", mask, pad=[0, missing], value=-np.inf) if missing else mask


def _allowed_by_position(call: Call, queries: int, keys: int, past: int) -> NDArray[Any]:
    lengths = call.fixed(6, "the keys' lengths")
    ends = np.array(keys) if lengths is None else lengths.reshape(-1, 1, 1, 1)
    ahead = np.arange(keys) - np.arange(queries)[:, None] - (past if lengths is None else ends - queries)
    left, right = call.attribute("left_window_size", -1), call.attribute("right_window_size", -1)
    right = 0 if call.attribute("is_causal", 0) else right
    return np.asarray((np.arange(keys) < ends) & ((left < 0) | (ahead >= -left)) & ((right < 0) | (ahead <= right)))


def _mask(call: Call, queries: int, keys: int, past: int) -> Operand | None:
    given = _given_mask(call, keys)
    is_limited = call.attribute("is_causal", 0) or call.optional(6) is not None
    if not is_limited and max(call.attribute(f"{side}_window_size", -1) for side in ("left", "right")) < 0:
        return given
    placed = _additive(call, _allowed_by_position(call, queries, keys, past))
    if given is None:
        return placed
    return given + placed if isinstance(given, np.ndarray) else call.op("add", given, placed)


def _heads(call: Call, index: int, count: str) -> Operand:
    x = call[index]
    return x if x.ndim == 4 else call.permute(call.reshape(x, [*x.shape[:2], call.attribute(count), -1]), 0, 2, 1, 3)


def _with_past(call: Call, index: int) -> Operand:
    """Of the keys or the values."""
    own, past = _heads(call, index, "kv_num_heads"), call.optional(index + 3)
    return own if past is None or 0 in past.shape else call.op("cat", past, own, dim=2)


@translates(
    "Attention",
    outputs=4,
    note="The keys' lengths are constant.",
    **dict.fromkeys(["is_causal", "q_num_heads", "kv_num_heads", "scale", "softcap", "softmax_precision"], ANY),
    **dict.fromkeys(["qk_matmul_output_mode", "left_window_size", "right_window_size"], ANY),
)
def _attention(call: Call) -> Results:
    query, present = _heads(call, 0, "q_num_heads"), [_with_past(call, index) for index in (1, 2)]
    key, value = present
    if key.shape[1] != query.shape[1]:
        shared = [head * key.shape[1] // query.shape[1] for head in range(query.shape[1])]
        key, value = map(functools.partial(call.op, "index_select", dim=1, index=shared), present)
    scores = call.op("matmul", query, call.permute(key, 0, 1, 3, 2))
    scores = capped = call.op("mul", scores, call.attribute("scale", query.shape[-1] ** -0.5))
    if cap := call.attribute("softcap", 0):
        capped = call.op("mul", call.op("tanh", call.op("div", scores, cap)), cap)
    mask = _mask(call, query.shape[2], key.shape[2], past=0 if call.optional(4) is None else call[4].shape[2])
    masked = capped if mask is None else call.op("add", capped, mask)
    weights = call.op("softmax", masked)
    result: Operand = call.op("matmul", weights, value)
    if call[0].ndim != 4:
        result = call.reshape(call.permute(result, 0, 2, 1, 3), [*call[0].shape[:2], -1])
    return [result, *present, [scores, capped, masked, weights][call.attribute("qk_matmul_output_mode", 0)]]
