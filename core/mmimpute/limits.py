"""The stated limits. All lie well above real use; input past them is refused before work starts."""

ITEMS = 16_000_000
USERS = 500_000_000
WIDTH = 1_000_000
TOP_N = 10_000
HOPS = 1_000
TIME = 100.0
MIN_ALPHA = 0.01
SWEEP = 10_000
SEEDS = 100
# The released kernels take time quadratic in the number of items.
RELEASED_ITEMS = 200_000
