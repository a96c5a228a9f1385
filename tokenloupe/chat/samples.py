"""Short messages with which a template is tried. No template writes their words by itself."""

from typing import Any

from tokenloupe.inputs.conversations import Message

SYSTEM: Message = {"role": "system", "content": "Answer like a lighthouse keeper"}
QUESTION: Message = {"role": "user", "content": "When is high tide at Dover"}
ANSWER: Message = {"role": "assistant", "content": "Shortly after dawn"}
SECOND_QUESTION: Message = {"role": "user", "content": "And when does it ebb"}
SECOND_ANSWER: Message = {"role": "assistant", "content": "Towards noon"}

ARGUMENT = "Folkestone"
# Some templates insist on an id of nine letters or digits.
_CALL_ID = "tide00001"
CALL: Message = {
    "role": "assistant",
    "content": "",
    "tool_calls": [
        {"id": _CALL_ID, "type": "function", "function": {"name": "tide_table", "arguments": {"harbour": ARGUMENT}}}
    ],
}
RESULT: Message = {"role": "tool", "tool_call_id": _CALL_ID, "name": "tide_table", "content": "Six metres at seven"}
TOOLS: list[dict[str, Any]] = [
    {
        "type": "function",
        "function": {
            "name": "tide_table",
            "description": "Looks up the tides.",
            "parameters": {
                "type": "object",
                "properties": {"harbour": {"type": "string", "description": "Which harbour."}},
                "required": ["harbour"],
            },
        },
    }
]
