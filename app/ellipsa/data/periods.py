"""The periods that dates are split by. The window and the command line name them before pandas loads."""

from typing import Literal, get_args

type Period = Literal["minute", "hour", "day", "week", "month", "quarter", "year"]

PERIODS: tuple[Period, ...] = get_args(Period.__value__)
"""From fine to coarse."""
