import pytest

from learning.signatures.catalogue import Catalogue
from learning.signatures.contract import MERGE_ABOVE, RELATE_ABOVE, Placement
from learning.signatures.signing import sign


def placed(message, *, among, **rest):
    catalogue = Catalogue()
    for learning, earlier in enumerate(among):
        catalogue.add(sign(message=earlier, context="deploy"), learning)
    return catalogue.place(sign(message=message, **rest))


def test_another_device_merges_whatever_the_context():
    assert placed("Link is down on eth1", among=["Link is down on eth0"], context="seed").same == 0


@pytest.mark.parametrize(
    ("one", "other"), [("'yaml'", "'redis'"), ("status 400", "status 504"), ("read", "write")]
)
def test_one_meaningful_word_in_a_long_message_relates_and_does_not_merge(one, other):
    message = "The nightly export of every open order to the warehouse stopped early on {}"

    placement = placed(message.format(one), among=[message.format(other)], context="deploy")

    assert placement.same is None
    assert RELATE_ABOVE < placement.related[0] <= MERGE_ABOVE


def test_errors_that_only_begin_alike_are_unrelated():
    assert placed("Could not parse the manifest", among=["Could not reach any peer"]) == Placement()


def test_at_most_five_are_related_and_never_the_one_it_repeats():
    among = [f"Link is {state} on eth0" for state in ("down", *"abcdefg")]

    placement = placed("Link is down on eth1", among=among)

    assert placement.same == 0
    assert len(placement.related) == 5
    assert 0 not in placement.related


@pytest.mark.parametrize("fingerprint", [["eu"], ["{{ default }}", "eu"]])
def test_similarity_does_not_undo_a_fingerprint(fingerprint):
    assert placed("Pool is closed", among=["Pool is closed"], fingerprint=fingerprint).same is None
