"""The "compiled" engine: loops that Numba compiles. Importing it imports Numba.

Rules for a loop:

- Nothing checks its indices, so no input may be able to send one outside its array, not even an
  operand that another thread is writing to.
- It releases the GIL, and runs in blocks on arrayset's own pool. Numba's `parallel` is never used,
  since its threads do not survive a fork.
- Its helpers stand in its own file, because Numba's cache does not notice a change in another.
  Only `instructions` is shared.
- Its indices are unsigned, since Numba tests every signed one for being negative. A variable that
  is given both signed and unsigned values becomes a float.
"""

from .engine import CompiledEngine

__all__ = ["CompiledEngine"]
