"""How serious a finding is. It loads no numeric library, so the window can start without one."""

from typing import Literal

type Severity = Literal["alert", "warning", "plain", "good"]
"""From the most serious: wrong results follow unless the user acts; worth a look; a fact; an all-clear."""

MARKS: dict[Severity, str] = {"alert": "▲", "warning": "◆", "plain": "•", "good": "✓"}
"""So that it is never told by colour alone."""
