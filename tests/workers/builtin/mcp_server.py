"""An MCP server on stdio with one tool, which says what process it is and whether it can see the key.

Its argument is the seconds that it takes to start.
"""

import json
import os
import sys
import time

time.sleep(float(sys.argv[1]))
for line in sys.stdin:
    message = json.loads(line)
    parameters = message.get("params") or {}
    answer = f"{os.getpid()} {parameters.get('arguments')} {os.environ.get('FDE_API_KEY')}"
    results = {
        "initialize": {
            "protocolVersion": parameters.get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "shed", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "find", "inputSchema": {"type": "object", "properties": {"tool": {}}}}]},
        "tools/call": {"content": [{"type": "text", "text": answer}]},
    }
    if "id" in message:
        result = results.get(message["method"])
        outcome = {"result": result} if result else {"error": {"code": -32601, "message": "Unknown method."}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **outcome}), flush=True)
