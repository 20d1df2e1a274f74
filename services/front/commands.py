"""What front answers by itself: slash commands, and questions about the last answer."""

import re
from dataclasses import dataclass

from postroom.schemas.answer import Feedback
from postroom.schemas.keeper import Conversation
from postroom.schemas.turn import Turn

HELP = """\
Ask about a measure in your own words, with any names and dates, then follow up: "by month", "and last year?".

- "What can I ask?" lists the measures.
- "How did you get that?" explains the last answer.
- /whoami shows your user and team.
- /reset forgets this conversation.
- /feedback TEXT passes on a comment about the last answer."""

_COMMAND = re.compile(r"/([a-z]+)(?:\s+(.*))?", re.IGNORECASE | re.DOTALL)
_ABOUT_LAST_ANSWER = re.compile(
    r"((ok|okay|so|and|but) )*"
    r"(how did you (get|calculate|compute|work out|arrive at) (that|this|those|these|it)( (number|figure)s?)?"
    r"|how (was|is) (that|this) (calculated|computed)"
    r"|where (did|does|do) (that|this|those|these)( (number|figure)s?)? come from"
    r"|(which|what) (date|dates|date column) (did you use|was used|is used|is that by)"
    r"|(show|give)( me)? the sql( for that)?"
    r"|why did (that|this|it) go (there|to (the )?\w+( team)?))"
)


@dataclass(frozen=True)
class Response:
    text: str
    forget: bool = False
    feedback: Feedback | None = None
    recalls: bool = False
    """Whether it is about an answer that the conversation does not hold."""


def respond(turn: Turn, conversation: Conversation) -> Response | None:
    """None for a question that must be read."""
    if command := _COMMAND.fullmatch(turn.text.strip()):
        return _run(command[1].lower(), command[2] or "", turn, conversation)
    if _ABOUT_LAST_ANSWER.fullmatch(" ".join(re.findall(r"\w+", turn.text.lower()))):
        text = conversation.provenance or "There is no answer in this conversation to explain yet."
        return Response(text, recalls=not conversation.provenance)
    return None


def _run(command: str, argument: str, turn: Turn, conversation: Conversation) -> Response:
    match command:
        case "help":
            return Response(HELP)
        case "whoami":
            team = f"in the {turn.team} team" if turn.team else "in no team, so each measure's owner answers you"
            return Response(f"You are {turn.user or 'an unnamed user'}, {team}.")
        case "reset":
            return Response("I have forgotten this conversation.", forget=True)
        case "feedback" if not argument:
            return Response("Write your comment after the command: /feedback the total looks too low.")
        case "feedback":
            feedback = Feedback(
                id=conversation.last_question_id,
                user=turn.user,
                conversation=turn.conversation,
                comment=argument,
                trace_id=conversation.last_trace_id,
                about=conversation.last,
            )
            return Response("Thank you. Your feedback is recorded.", feedback=feedback)
        case _:
            return Response(f"There is no command /{command}.\n\n{HELP}")
