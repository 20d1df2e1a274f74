"""The questions and the model that these tests share."""

from postroom.models.interface import Completion
from postroom.schemas.answer import Usage
from postroom.schemas.question import Question

MIXED = "Compare the Acme Pure Refill Launch spend with what the stockouts cost us"
BY_REGION = "Spend, clicks and service penalties by region for the Acme Pure Refill Launch"
"""It leaves the writer model a choice even if supply fails."""
LOCAL = "What was Verde's CTR in Western Europe last month?"
DELEGATE = "What did the Acme Pure stockouts in Western Europe cost us?"


def maria(text, **fields):
    return Question(text=text, user="maria", **fields)


class Scripted:
    name, provider = "gemini-test", "gcp.gemini"

    def __init__(self, reply):
        self._reply = reply

    async def complete(self, prompt, timeout_s):
        if isinstance(self._reply, Exception):
            raise self._reply
        return Completion(self._reply, Usage(model_calls=1, input_tokens=412, output_tokens=38))
