"""A scripted reply in each provider's wire format: a JSON body, or the text of an event stream."""

import json


def _pieces(text):
    return [text[start : start + 7] for start in range(0, len(text), 7)]


def openai(body, reply, text):
    calls = [
        {
            "id": f"call_{index}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for index, (name, arguments) in enumerate(reply.tool_calls)
    ]
    finish = "length" if reply.cut_short else "tool_calls" if calls else "stop"
    head = {"id": "chatcmpl-fake", "created": 1, "model": body["model"]}
    usage = reply.tokens and {
        "prompt_tokens": reply.tokens[0],
        "completion_tokens": reply.tokens[1],
        "total_tokens": sum(reply.tokens),
    }
    if not body.get("stream"):
        message = {"role": "assistant", "content": text}
        if calls:
            message |= {"content": text or None, "tool_calls": calls}
        choices = [{"index": 0, "message": message, "finish_reason": finish}]
        return head | {"object": "chat.completion", "choices": choices, "usage": usage}

    deltas = [{"role": "assistant", "content": ""}, *({"content": p} for p in _pieces(text))]
    for index, call in enumerate(calls):
        opening = call | {"index": index, "function": call["function"] | {"arguments": ""}}
        deltas.append({"tool_calls": [opening]})
        for piece in _pieces(call["function"]["arguments"]):
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    chunks = [{"choices": [{"index": 0, "delta": d, "finish_reason": None}]} for d in deltas]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]})
    if usage and body.get("stream_options", {}).get("include_usage"):
        chunks.append({"choices": [], "usage": usage})
    lines = [json.dumps(head | {"object": "chat.completion.chunk"} | chunk) for chunk in chunks]
    return "".join(f"data: {line}\n\n" for line in [*lines, "[DONE]"])


def anthropic(body, reply, text):
    blocks = [{"type": "text", "text": text}] if text else []
    for index, (name, arguments) in enumerate(reply.tool_calls):
        blocks.append(
            {"type": "tool_use", "id": f"toolu_{index}", "name": name, "input": arguments}
        )
    stop = "max_tokens" if reply.cut_short else "tool_use" if reply.tool_calls else "end_turn"
    tokens_in, tokens_out = reply.tokens or (0, 0)
    message = {
        "id": "msg_fake",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": blocks,
        "stop_reason": stop,
        "stop_sequence": None,
        "usage": {"input_tokens": tokens_in, "output_tokens": tokens_out},
    }
    if not body.get("stream"):
        return message

    usage = {"input_tokens": tokens_in, "output_tokens": 1}
    opening = message | {"content": [], "stop_reason": None, "usage": usage}
    events = [{"type": "message_start", "message": opening}, {"type": "ping"}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty = block | {"text": ""}
            deltas = [{"type": "text_delta", "text": piece} for piece in _pieces(text)]
        else:
            empty = block | {"input": {}}
            pieces = _pieces(json.dumps(block["input"])) if block["input"] else [""]
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        events.append({"type": "content_block_start", "index": index, "content_block": empty})
        events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        events.append({"type": "content_block_stop", "index": index})
    ending = {"delta": {"stop_reason": stop}, "usage": {"output_tokens": tokens_out}}
    events += [{"type": "message_delta"} | ending, {"type": "message_stop"}]
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
