from tests.fixtures.llkb import lesson

EVENT = {"type": "lesson", "id": "L001", "journey": "JRN-0002", "success": True}


def test_an_array_says_which_of_its_events_were_counted_before(push, rest):
    push([lesson()])
    first, second = (EVENT | {"event_id": id} for id in "ab")

    assert rest("contributor", "events", [first, second, first]).json()["repeated"] == [2]


def test_an_event_that_was_learned_on_files_and_pushed_does_not_count_again(push, rest, project):
    push([lesson()], files={"history/2026-02-22.jsonl": '{"eventId": "run-1"}\n'})

    answer = rest("contributor", "events", EVENT | {"event_id": "run-1"}).json()

    assert (answer["outcome"], project.llkb_entries.get().uses) == ("repeated", 10)
