"""What a first error teaches, from its text alone."""

from learning.diagnosis.contract import Diagnosis
from learning.signatures.contract import Signature


def diagnose(signature: Signature, *, message: str, context: str, task: str) -> Diagnosis:
    return Diagnosis(
        title=signature.line,
        root_cause=signature.line,
        prevention=[f"Check for `{signature.line}`."],
        situation=context or task,
        behaviour="",
    )
