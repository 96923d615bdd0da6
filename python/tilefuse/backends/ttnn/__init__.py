"""Runs tilefuse's programs through the real `ttnn.generic_op`, on whatever device ttnn opens."""

from importlib.util import find_spec

from tilefuse.errors import InvalidInput

if find_spec("ttnn") is None:
    raise InvalidInput("the ttnn backend needs Tenstorrent's ttnn: pip install ttnn==0.81.1, under Python 3.10 or 3.12")

from tilefuse.backends.ttnn.backend import TtnnBackend, backend_of, borrow, hand_over, open_backend
from tilefuse.backends.ttnn.specs import memory_config_of

__all__ = ["TtnnBackend", "backend_of", "borrow", "hand_over", "memory_config_of", "open_backend"]
