"""What the providers refuse. The names of parameters come from the makers' own packages."""

import json

from tests.support.fake_llm_wire import REASONING, THINKING


def objection(path, body, reasons):
    """The error with which the provider would answer this request, if any."""
    rules = {"completions": _chat, "responses": _responses, "messages": _anthropic}
    check = rules.get(path.rsplit("/", 1)[1])
    return next(check(body, reasons), None) if check else None


def _error(message, param=None, code=None):
    return {"message": message, "param": param, "code": code}


def _unknown(body, shape):
    return sorted(body.keys() - shape.__annotations__.keys())


def _chat(body, reasons):
    if not reasons:
        return  # other servers take parameters of their own
    if "max_tokens" in body:
        yield _error("Use max_completion_tokens.", "max_tokens", "unsupported_parameter")
    if body.get("temperature", 1) != 1:
        yield _error("Only the default is supported.", "temperature", "unsupported_value")
    if body.get("tools") and body.get("reasoning_effort") != "none":
        yield _error("Use /v1/responses for function tools.", "reasoning_effort")


def _responses(body, reasons):
    from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

    for name in _unknown(body, ResponseCreateParamsStreaming):
        yield _error("Unknown parameter.", name, "unknown_parameter")
    if reasons and "temperature" in body:
        yield _error("Not supported with this model.", "temperature")
    if any({"name", "parameters", "strict"} - tool.keys() for tool in body.get("tools", ())):
        yield _error("A tool lacks a required field.", "tools", "missing_required_parameter")
    has_reasoned = False
    for item in body["input"]:
        if item.get("role") == "user" or item.get("type") == "function_call_output":
            has_reasoned = False
        has_reasoned |= item == REASONING
        if reasons and item.get("type") == "function_call" and not has_reasoned:
            yield _error("A function call came without its reasoning item.", "input")


def _anthropic(body, reasons):
    from anthropic.types import message_create_params as params

    if "thread" in body:  # as the package's tool runner sends
        from anthropic.types.beta import message_create_params as params

    for name in _unknown(body, params.MessageCreateParamsStreaming):
        yield {"message": f"{name}: Extra inputs are not permitted"}
    if '"maxItems":' in json.dumps(body.get("output_config")):
        yield {"message": "maxItems is not supported"}
    for turn in body["messages"]:
        blocks = turn["content"] if isinstance(turn["content"], list) else []
        if reasons and any(b["type"] == "tool_use" for b in blocks) and blocks[0] != THINKING:
            yield {"message": "A turn with tool_use must start with its thinking block"}
