"""The part of a conversation that is stored, shown to reviewers and given to the agents."""

from knowledge.capture.transcripts.conversation import Conversation

MAX_TURNS = 25


def select_excerpt(conversation: Conversation, hint: str) -> Conversation:
    return conversation.model_copy(update={"turns": conversation.turns[-MAX_TURNS:]})
