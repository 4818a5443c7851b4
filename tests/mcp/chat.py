"""A chat client: the SDK's own, talking over stdio to the installed command, with a scripted person behind it."""

import json
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

from tests import acme
from tests.machine import COMMAND

SUBJECTS = ("success", "users", "tenancy", "data", "value", "deployment")


def says(decision="approve", name="Grace Client", **more):
    return ElicitResult(action="accept", content={"decision": decision, "name": name, **more})


class Chat:
    def __init__(self):
        self.slug = "acme"
        self.reply = None  # What the person does with the next form, or a function that returns it.
        self.forms = []

    async def person(self, context, form):
        self.forms.append(form)
        return self.reply() if callable(self.reply) else self.reply

    def __call__(self, tool, refused=False, **arguments):
        slug = {} if tool == "list_engagements" else {"slug": self.slug}
        result = self.portal.call(partial(self.client.call_tool, tool, slug | arguments, read_timeout_seconds=60))
        assert result.is_error == refused, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, tool, **arguments):
        return self(tool, refused=True, **arguments)["error"]

    def write(self, name, text):
        return self("write_document", name=name, text=text, based_on=self("read_document", name=name)["version"])

    def ask(self, gate, reply, **options):
        self.reply = reply
        return self("request_approval", gate=gate, **options)

    def approvals(self):
        return {approval["gate"]: approval["status"] for approval in self("next_step")["approvals"]}

    def reach_first_gate(self):
        self("start", text="Count the shop's orders.")
        self.write("brief", acme.BRIEF)
        self("advance", to="interview")
        for subject in SUBJECTS:
            self("answer", topic=subject, text=f"About {subject}.", kills=["A1"], parks=["A2"])
        self("advance", to="architecture")
        self.write("architecture", acme.ARCHITECTURE)


@contextmanager
def connect(machine, *arguments, mode="auto", forms=True, cwd="/", **env):
    chat = Chat()
    server = StdioServerParameters(command=COMMAND, args=["mcp", *arguments], env=machine.env | env, cwd=cwd)
    chat.client = Client(server, mode=mode, elicitation_callback=chat.person if forms else None)
    with start_blocking_portal() as chat.portal, chat.portal.wrap_async_context_manager(chat.client):
        yield chat
