"""Where an error with a new digest belongs."""

from collections.abc import Sequence

from learning.signatures.contract import Neighbour, Placement, Signature


def place(signature: Signature, neighbours: Sequence[Neighbour]) -> Placement:
    """`neighbours` are the newest of its bucket, oldest first."""
    same = (each.learning for each in neighbours if each.template == signature.template)
    return Placement(same=next(same, None))
