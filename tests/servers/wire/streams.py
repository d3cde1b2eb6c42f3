"""A reply as server-sent events, cut from the whole body that its wire wrote."""

import json
from collections.abc import Iterator
from functools import partial

from tests.servers.wire.common import Json, Pause, Reply, Request, Wire

PIECE = 20
"""Characters in a delta, unless the reply gives its own pieces."""
END_OF_TEXT = object()
"""Marks the place among the events where a broken reply fails."""
DONE = "[DONE]"


def frames(wire: Wire, request: Request, reply: Reply, whole: Json) -> Iterator[bytes | Pause]:
    """What to send, and between it what to wait for."""
    number = 0
    for event in _events(wire, request, reply, whole):
        if callable(event):
            yield event
            continue
        if request.format == "responses":
            event = event | {"sequence_number": number}
            number += 1
        name = "" if request.format == "chat" else f"event: {event['type']}\n"
        yield f"{name}data: {event if event is DONE else json.dumps(event)}\n\n".encode()


def _events(wire, request, reply, whole):
    succeed, fail = STREAMS[request.format]
    events = list(succeed(request, reply, whole))
    if not reply.text:
        # With no text to sit in, the pauses and the failure follow the opening event.
        events[1:1] = [*reply.pauses, END_OF_TEXT]
    for event in events:
        if event is not END_OF_TEXT:
            yield event
        elif reply.breaks:
            yield from fail(wire, whole) if reply.breaks == "error" else ()
            return


def _split(text):
    return [text[start : start + PIECE] for start in range(0, len(text), PIECE)]


def _deltas(text, reply, event):
    """Makes an event of each piece. `reply` is None for text that a test cannot pace or break."""
    scripted = reply and reply.text
    for piece in (scripted and reply.pieces) or _split(text):
        yield piece if callable(piece) else event(piece)
    if scripted:
        yield END_OF_TEXT


def _messages(request, reply, whole):
    usage = whole["usage"] | {"output_tokens": 1}
    start = whole | {"content": [], "stop_reason": None, "usage": usage}
    yield {"type": "message_start", "message": start}
    yield {"type": "ping"}
    for index, block in enumerate(whole["content"]):
        yield from _block(index, block, reply)
    stop = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": stop, "usage": whole["usage"]}
    yield {"type": "message_stop"}


def _block(index, block, reply):
    def start(**empty):
        return {"type": "content_block_start", "index": index, "content_block": block | empty}

    def delta(kind, **fields):
        return {"type": "content_block_delta", "index": index, "delta": {"type": kind} | fields}

    match block["type"]:
        case "thinking":
            yield start(signature="")
            yield delta("thinking_delta", thinking=block["thinking"])
            yield delta("signature_delta", signature=block["signature"])
        case "text":
            yield start(text="")
            yield from _deltas(block["text"], reply, lambda text: delta("text_delta", text=text))
        case "tool_use":
            yield start(input={})
            # The first delta is empty, and a call without arguments has no other.
            for piece in ["", *_split(json.dumps(block["input"]) if block["input"] else "")]:
                yield delta("input_json_delta", partial_json=piece)
    yield {"type": "content_block_stop", "index": index}


def _messages_error(wire, whole):
    yield wire.failure("overloaded")[1]


def _responses(request, reply, whole):
    yield {"type": "response.created", "response": _unfinished(whole)}
    yield {"type": "response.in_progress", "response": _unfinished(whole)}
    for index, item in enumerate(whole["output"]):
        yield from _item(index, item, None if item.get("phase") == "commentary" else reply)
    yield {"type": f"response.{whole['status']}", "response": whole}


def _unfinished(whole):
    return whole | {
        "status": "in_progress",
        "incomplete_details": None,
        "output": [],
        "usage": None,
    }


def _item(index, item, reply):
    def added(**empty):
        return {"type": "response.output_item.added", "output_index": index, "item": item | empty}

    def event(kind, **fields):
        return {"type": f"response.{kind}", "item_id": item["id"], "output_index": index} | fields

    match item["type"]:
        case "reasoning":
            # OpenAI warns that this is only complete once the item is done.
            yield added(encrypted_content=item["encrypted_content"][:PIECE])
        case "message":
            yield added(status="in_progress", content=[])
            yield from _part(item["content"][0], reply, partial(event, content_index=0))
        case "function_call":
            yield added(status="in_progress", arguments="")
            for piece in _split(item["arguments"]):
                yield event("function_call_arguments.delta", delta=piece)
            yield event("function_call_arguments.done", arguments=item["arguments"])
    yield {"type": "response.output_item.done", "output_index": index, "item": item}


def _part(part, reply, event):
    kind = part["type"]
    key, extra = ("refusal", {}) if kind == "refusal" else ("text", {"logprobs": []})
    yield event("content_part.added", part=part | {key: ""})
    yield from _deltas(part[key], reply, lambda text: event(f"{kind}.delta", delta=text, **extra))
    yield event(f"{kind}.done", **{key: part[key]}, **extra)
    yield event("content_part.done", part=part)


def _responses_error(wire, whole):
    """OpenAI nests the error in its event, although the SDK's type for that event is flat."""
    error = wire.failure("server_error")[1]["error"] | {"code": "server_error"}
    yield {"type": "error", "error": error}
    failed = {"status": "failed", "error": {"code": error["code"], "message": error["message"]}}
    yield {"type": "response.failed", "response": _unfinished(whole) | failed}


def _chat(request, reply, whole):
    counted = (request.body.get("stream_options") or {}).get("include_usage")
    head = {key: whole[key] for key in ("id", "created", "model")}
    head |= {"object": "chat.completion.chunk"} | ({"usage": None} if counted else {})

    def chunk(delta, finish=None):
        return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    message = whole["choices"][0]["message"]
    key = "refusal" if "refusal" in message else "content"
    yield chunk({"role": "assistant", "content": None, key: "" if message[key] else None})
    yield from _deltas(message[key] or "", reply, lambda text: chunk({key: text}))
    for index, call in enumerate(message.get("tool_calls", [])):
        named = call | {"index": index, "function": call["function"] | {"arguments": ""}}
        yield chunk({"tool_calls": [named]})
        for piece in _split(call["function"]["arguments"]):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield chunk({}, whole["choices"][0]["finish_reason"])
    if counted:
        yield head | {"choices": [], "usage": whole["usage"]}
    yield DONE


def _chat_error(wire, whole):
    yield wire.failure("server_error")[1]


STREAMS = {
    "anthropic": (_messages, _messages_error),
    "responses": (_responses, _responses_error),
    "chat": (_chat, _chat_error),
}
