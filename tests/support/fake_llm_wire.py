"""A scripted reply in each provider's wire format: a JSON body, or the text of an event stream."""

import json

THINKING = {"type": "thinking", "thinking": "Let me see.", "signature": "signed"}
REASONING = {"type": "reasoning", "id": "rs_fake", "summary": [], "encrypted_content": "sealed"}


def _events(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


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
        if reply.refusal:
            message |= {"content": None, "refusal": reply.refusal}
        choices = [{"index": 0, "message": message, "finish_reason": finish}]
        return head | {"object": "chat.completion", "choices": choices, "usage": usage}

    deltas = [{"role": "assistant", "content": ""}, *({"content": p} for p in _pieces(text))]
    deltas += [{"refusal": piece} for piece in _pieces(reply.refusal)]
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


def responses(body, reply, text, reasons):
    items = [REASONING] if reasons else []
    if text or reply.refusal:
        said = {"type": "output_text", "text": text, "annotations": []}
        content = [{"type": "refusal", "refusal": reply.refusal} if reply.refusal else said]
        phase = "commentary" if reply.tool_calls else "final_answer"
        message = {"type": "message", "id": "msg_fake", "role": "assistant", "phase": phase}
        items.append(message | {"status": "completed", "content": content})
    for index, (name, arguments) in enumerate(reply.tool_calls):
        call = {"type": "function_call", "id": f"fc_{index}", "call_id": f"call_{index}"}
        items.append(call | {"name": name, "arguments": json.dumps(arguments)})
    tokens_in, tokens_out = reply.tokens or (0, 0)
    status = "incomplete" if reply.cut_short else "completed"
    response = {
        "id": "resp_fake",
        "object": "response",
        "created_at": 1,
        "model": body["model"],
        "status": status,
        "error": None,
        "incomplete_details": {"reason": "max_output_tokens"} if reply.cut_short else None,
        "output": items,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": body.get("tools", []),
        "usage": {
            "input_tokens": tokens_in,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": tokens_out,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": tokens_in + tokens_out,
        },
    }
    if not body.get("stream"):
        return response
    opening = response | {"status": "in_progress", "output": [], "usage": None}
    events = [{"type": "response.created", "response": opening}]
    for index, item in enumerate(items):
        if item["type"] == "message":
            events += [{"type": "response.output_text.delta", "delta": p} for p in _pieces(text)]
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    return _events([*events, {"type": f"response.{status}", "response": response}])


def anthropic(body, reply, text, reasons):
    blocks = [THINKING] if reasons else []
    blocks += [{"type": "text", "text": text}] if text else []
    for index, (name, arguments) in enumerate(reply.tool_calls):
        blocks.append(
            {"type": "tool_use", "id": f"toolu_{index}", "name": name, "input": arguments}
        )
    stop = "max_tokens" if reply.cut_short else "tool_use" if reply.tool_calls else "end_turn"
    ending = {"stop_reason": reply.stop_reason or stop, "stop_sequence": None}
    if reply.refusal:
        details = {"type": "refusal", "explanation": reply.refusal}
        ending |= {"stop_reason": "refusal", "stop_details": details}
    tokens_in, tokens_out = reply.tokens or (0, 0)
    message = {
        "id": "msg_fake",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": blocks,
        **ending,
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
        elif block["type"] == "thinking":
            empty = block | {"thinking": "", "signature": ""}
            deltas = [{"type": f"{n}_delta", n: block[n]} for n in ("thinking", "signature")]
        else:
            empty = block | {"input": {}}
            pieces = _pieces(json.dumps(block["input"])) if block["input"] else [""]
            deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in pieces]
        events.append({"type": "content_block_start", "index": index, "content_block": empty})
        events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        events.append({"type": "content_block_stop", "index": index})
    closing = {"type": "message_delta", "delta": ending, "usage": {"output_tokens": tokens_out}}
    return _events([*events, closing, {"type": "message_stop"}])
