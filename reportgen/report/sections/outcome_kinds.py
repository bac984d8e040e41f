"""What a kind of outcome adds to the performance sections."""

from reportgen.metrics import Topic

from ..blocks import Block
from ..kinds import classes, continuous, survival
from ..view import View

_KINDS = {"time_to_event": survival, "multiclass": classes, "ordinal": classes, "continuous": continuous}


def blocks(view: View, topic: Topic) -> list[Block]:
    kind = _KINDS.get(view.endpoint.outcome.kind)
    return kind.blocks(view, topic) if kind else []
