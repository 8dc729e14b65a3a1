"""OpenAI's Chat Completions API, which most local servers and gateways speak too."""

import json
import os

import openai
from openai.types.chat import ChatCompletion

from core.llm.exchange import Ending, Reply, Request
from core.llm.failures import NOT_AN_ANSWER, ModelFailed, explained_failures

DEFAULT_BASE_URL = "https://api.openai.com/v1"
# The SDK insists on a key, which a local server ignores.
PLACEHOLDER_KEY = "no-key-set"

_ENDINGS: dict[str, Ending] = {"length": "cut_off", "content_filter": "refused"}


def send(request: Request) -> Reply:
    key = os.getenv("OPENAI_API_KEY", "").strip() or PLACEHOLDER_KEY
    base_url = os.getenv("OPENAI_BASE_URL") or DEFAULT_BASE_URL
    if key == PLACEHOLDER_KEY and base_url == DEFAULT_BASE_URL:
        raise ModelFailed("Neither OPENAI_API_KEY nor OPENAI_BASE_URL is set on the server.")
    # Local servers enforce the schema without showing it, so the model would fill fields blind.
    schema = json.dumps(request.schema, separators=(",", ":"))
    instructions = f"{request.instructions}\n\nAnswer with JSON that fits this schema:\n{schema}"
    with (
        explained_failures(openai, key=key, timeout=request.timeout),
        openai.OpenAI(api_key=key, base_url=base_url, timeout=request.timeout) as client,
    ):
        # No token limit or temperature: each is rejected by some model or server.
        completion = client.chat.completions.create(
            model=request.model,
            messages=[
                {"role": "system", "content": instructions},
                {"role": "user", "content": request.prompt},
            ],
            response_format={
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": request.schema},
            },
        )
    return _reply(completion)


def _reply(completion: object) -> Reply:
    # The SDK hands over whatever came with a 200, such as a proxy's sign-in page.
    if not isinstance(completion, ChatCompletion) or not completion.choices:
        raise ModelFailed(NOT_AN_ANSWER)
    choice, usage = completion.choices[0], completion.usage
    if not choice.message:
        raise ModelFailed(NOT_AN_ANSWER)
    ending = _ENDINGS.get(choice.finish_reason, "complete")
    return Reply(
        text=choice.message.content or "",
        ending="refused" if choice.message.refusal else ending,
        input_tokens=(usage.prompt_tokens or 0) if usage else 0,
        output_tokens=(usage.completion_tokens or 0) if usage else 0,
    )
