"""A scripted model on loopback, which speaks the Anthropic, OpenAI Responses and Gemini APIs."""

import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG_UP = 0  # In place of a status, it closes the connection with no answer.
ERRORS = {
    429: {
        "messages": {"type": "rate_limit_error", "message": "This request would exceed your rate limit."},
        "responses": {"type": "usage_limit_reached", "message": "The usage limit has been reached"},
        "gemini": {
            "code": 429,
            "status": "RESOURCE_EXHAUSTED",
            "message": "You exceeded your current quota.",
            "details": [
                {
                    "@type": "type.googleapis.com/google.rpc.QuotaFailure",
                    "violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}],
                }
            ],
        },
    },
    503: {
        "messages": {"type": "overloaded_error", "message": "Overloaded"},
        "responses": {"type": "server_error", "code": "server_is_overloaded", "message": "The server is overloaded."},
        "gemini": {"code": 503, "status": "UNAVAILABLE", "message": "The model is overloaded."},
    },
    401: {
        "messages": {"type": "authentication_error", "message": "invalid x-api-key"},
        "responses": {"type": "invalid_request_error", "code": "invalid_api_key", "message": "Incorrect API key"},
        "gemini": {"code": 401, "status": "UNAUTHENTICATED", "message": "Request had invalid credentials."},
    },
}


class ModelServer(ThreadingHTTPServer):
    """`script` takes a request's text and gives an HTTP status, or all the (tool, arguments) calls to make in turn."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = lambda request: []
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        """An npm package, for a tool to install."""
        if self.path != "/tiny.tgz":
            return self.send_error(404)
        manifest, entry = b'{"name": "tiny", "version": "1.0.0"}', tarfile.TarInfo("package/package.json")
        entry.size = len(manifest)
        self.send_response(200)
        self.end_headers()
        with tarfile.open(fileobj=self.wfile, mode="w|gz") as archive:
            return archive.addfile(entry, io.BytesIO(manifest))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = json.dumps(request)
        self.server.requests.append(request)
        api = next((api for api in ("messages", "responses") if api in self.path), "gemini")
        calls = self.server.script(text)
        if calls == HANG_UP:
            return None
        if isinstance(calls, int):
            return self.answer(calls, "application/json", json.dumps({"type": "error", "error": ERRORS[calls][api]}))
        result, reply = APIS[api]
        done = text.count(result)
        # A request without tools is an aside, such as for the session's title.
        call = calls[done] if done < len(calls) and request.get("tools") else None
        lines = [
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            for event in reply(f"call_{done}", call)
        ]
        return self.answer(200, "text/event-stream", "".join(lines))

    def answer(self, status, kind, body):
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(body), "Retry-After-Ms": 1}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        """Quiet."""


def messages(id, call):
    usage = {"input_tokens": 70, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 10, "output_tokens": 0}
    message = {"id": f"msg_{id}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": id, "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 10}},
        {"type": "message_stop"},
    ]


def responses(id, call):
    item = {"type": "message", "id": id, "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
    if call and isinstance(call[1], str):
        item = {"type": "custom_tool_call", "call_id": id, "name": call[0], "input": call[1]}
    elif call:
        item = {"type": "function_call", "call_id": id, "name": call[0], "arguments": json.dumps(call[1])}
    usage = {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 20}, "output_tokens": 10}
    return [
        {"type": "response.created", "response": {"id": id}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": id, "usage": usage | {"total_tokens": 110}}},
    ]


def gemini(id, call):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
    usage = {"promptTokenCount": 100, "cachedContentTokenCount": 20, "candidatesTokenCount": 10, "totalTokenCount": 110}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


# How a request marks the result of a tool, and the reply's events.
APIS = {
    "messages": ('"type": "tool_result"', messages),
    "responses": ('_call_output"', responses),
    "gemini": ('"functionResponse"', gemini),
}
