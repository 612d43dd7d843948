"""The ranges of the numbers that the user chooses, for project files and the command line alike."""

from typing import Annotated

from msgspec import Meta

type Natural = Annotated[int, Meta(ge=0)]
type Positive = Annotated[int, Meta(ge=1)]
type Chance = Annotated[float, Meta(gt=0, lt=1)]
