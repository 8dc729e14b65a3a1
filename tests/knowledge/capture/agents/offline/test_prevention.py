from knowledge.capture.agents.contract import PreventionBrief
from tests.knowledge.capture.agents.offline.talks import ENGINE, analyze, extract, reply, solved


def prevent(*entries):
    return ENGINE.prevent(PreventionBrief.of(analyze(*entries), extract(*entries)), "")


def test_the_checklist_names_the_check_and_the_file():
    item = "Run `pytest tests/test_cart.py` before merging a change to `shop/cart.py`."

    assert item in prevent(*solved()).checklist


def test_advice_from_the_conversation_comes_first():
    advice = "In the future, build guest carts with the same factory as members' carts."

    assert prevent(*solved(), reply(advice)).checklist[0].startswith("Build guest carts")


def test_the_checklist_does_not_merely_repeat_a_line_of_the_fix():
    assert not any("SHOP_CURRENCY" in item for item in prevent(*solved()).checklist)


def test_a_known_kind_of_fault_brings_its_habit():
    cause = "The problem is that `total_price` compares a symlink with the real path of the cart."

    assert prevent(*solved(cause=cause)).checklist[0].startswith("Resolve symlinks")


def test_memory_bullets_give_the_symptom_the_cause_and_the_fix():
    bullets = prevent(*solved()).memory_bullets

    assert [bullet.key for bullet in bullets] == ["Symptom", "Cause", "Fix"]
    assert bullets[2].snippet == 'code = cart.get("currency_code", SHOP_CURRENCY)'
