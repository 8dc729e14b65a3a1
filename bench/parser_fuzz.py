"""Fuzzes every parser written here, and checks that each takes linear time.

    python -m bench.parser_fuzz [--seconds 60] [--seed 1] [--only time|crashes] [--reader NAME]

First, long runs of each token go into each sample. Then Atheris mutates the samples for
`--seconds`, guided by coverage. A fault is an exception other than the parser's own refusal, or
processor time that grows more than twice as fast as the input.
"""

import argparse
import gc
import os
import signal
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from random import Random
from types import FunctionType

import django

from bench.robustness.faults import OURS, Faults
from bench.robustness.mutating import TOKENS, mutated, with_text

RUN_LENGTH = 6_000
GROWTH = 4
NOTICEABLE_SECONDS = 0.02  # A quadratic search of one run takes longer than this.
HANG_SECONDS = 15

faults = Faults()


class Hang(BaseException):
    """Not an Exception, which a parser might catch."""


def seconds_for(reader, data: bytes, case: object) -> float:
    gc.disable()  # A full collection would be charged to whichever input set it off.
    started = time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)
    try:
        reader.read(data)
    except reader.refusals:
        pass
    except (Exception, Hang) as error:
        faults.add_exception(error, (str(reader), case))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    seconds = time.process_time() - started
    gc.enable()
    return seconds


def check_growth(reader, token: str, build) -> None:
    def seconds(length: int) -> float:
        data = build(token * (length // len(token)))
        return seconds_for(reader, data, data.replace(token.encode() * 50, b""))

    faults.cases["long runs"] += 1
    if (short := seconds(RUN_LENGTH)) < NOTICEABLE_SECONDS:
        return
    # The second measurement of the long run rules out a pause of the machine.
    if all((long := seconds(RUN_LENGTH * GROWTH)) > 2 * GROWTH * short for _ in range(2)):
        growth = f"{short:.2f} s, then {long:.2f} s"
        faults.add(f"{reader} is not linear in {token!r}: {growth}", build("<RUN>"))


def try_long_runs(readers, samples, seed: int) -> None:
    def placed(data: bytes, key: str, at_line_start: bool, run: str) -> bytes:
        return with_text(data, run, Random(key), at_line_start=at_line_start)

    for reader, data in zip(readers, samples, strict=True):
        for token in TOKENS:
            for at_line_start in (False, True):
                check_growth(reader, token, partial(placed, data, f"{seed}{token}", at_line_start))
        for token in ("[", '{"a":', "- ", "("):
            check_growth(reader, token, str.encode)
        for depth in (300, 900):  # Deep enough to load, but not to walk.
            for key in range(10):
                nested = b"[" * depth + b"]" * depth
                faults.cases["nestings"] += 1
                marked = with_text(data, "\x7f", Random(key))
                seconds_for(
                    reader, _with_marked_value(marked, nested), f"{depth} deep, place {key}"
                )


def _with_marked_value(data: bytes, value: bytes) -> bytes:
    before, _, after = data.partition(b"\\u007f")
    if not after:
        return data.replace(b"\x7f", value)
    return before.rpartition(b'"')[0] + value + after.partition(b'"')[2]


def try_mutations(readers, samples, *, seconds: int, seed: int) -> None:
    """Never returns: libFuzzer ends the process. An input's first byte picks its reader."""
    import atheris

    for function in _our_functions():
        atheris.instrument_func(function)

    def mutate(data: bytes, max_size: int, seed: int) -> bytes:
        random, head, body = Random(seed), data[:1] or b"\0", data[1:]
        if random.random() < 0.3:
            return head + atheris.Mutate(body, max_size - 1)
        return (head + mutated(body, random))[:max_size]

    def try_one(data: bytes) -> None:
        if data:
            faults.cases["mutations"] += 1
            reader, known = readers[data[0] % len(readers)], len(faults.found)
            seconds_for(reader, data[1:], f"saved as {(kept := corpus / f'../fault-{known}')}")
            if len(faults.found) > known:
                kept.write_bytes(data[1:])
        if time.process_time() > deadline:
            finish()

    (corpus := Path(tempfile.mkdtemp(prefix="parser-fuzz-"), "corpus")).mkdir()
    for number, data in enumerate(samples):
        (corpus / str(number)).write_bytes(bytes([number]) + data)
    deadline = time.process_time() + seconds
    flags = [f"-seed={seed}", "-max_len=10000", "-len_control=0", "-verbosity=0", str(corpus)]
    atheris.Setup([sys.argv[0], *flags], try_one, custom_mutator=mutate)
    atheris.Fuzz()


def _our_functions() -> list[FunctionType]:
    functions = (each for each in gc.get_objects() if type(each) is FunctionType)
    return [each for each in functions if each.__code__.co_filename.startswith(OURS)]


def finish() -> None:
    print(faults.summary(), flush=True)
    os._exit(bool(faults.found))


def _raise_hang(*signal_and_frame: object) -> None:
    raise Hang(f"Still running after {HANG_SECONDS} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=int, default=60, help="Of processor time, for Atheris.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=["time", "crashes"])
    parser.add_argument("--reader", action="append", help="As named in robustness/readers.py.")
    options = parser.parse_args()

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from bench.robustness.readers import READERS, sample

    readers = [each for each in READERS if not options.reader or each.name in options.reader]
    samples = [sample(reader.sample) for reader in readers]
    for reader, data in zip(readers, samples, strict=True):
        if not reader.read(data):
            sys.exit(f"{reader} finds nothing in its sample.")
    signal.signal(signal.SIGVTALRM, _raise_hang)
    if options.only != "crashes":
        try_long_runs(readers, samples, options.seed)
    if options.only != "time":
        try_mutations(readers, samples, seconds=options.seconds, seed=options.seed)
    finish()


if __name__ == "__main__":
    main()
