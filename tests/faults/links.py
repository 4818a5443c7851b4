"""Clients' links: what the engineer and the clients do, and what each was shown."""

from typing import NamedTuple

import lxml.html

from tests.faults import oracle
from tests.faults.oracle import marks

FORMS = {"interview": "questions", "architecture": "approve/architecture", "plan": "approve/plan"}


class Page(NamedTuple):
    name: str
    url: str
    html: str


class Links:
    def __init__(self, schedule):
        self.schedule, self.server = schedule, schedule.world.server
        self.links = dict(schedule.world.links)  # By the person's name.
        self.revoked = set()
        self.pages = []  # Those that a client has open.
        self.shown = {}  # By person and gate, the marks on each page that they approved from.

    def turn(self, agent, phase):
        schedule, chance = self.schedule, self.schedule.random.random()
        name = schedule.random.choice(sorted(self.links))
        if chance < 0.15:
            name = f"Client {len(self.links)} of {agent.name}"
            if reply := (yield "invite", "--name", name, "--days", "366"):
                self.links[name] = reply["url"]
        elif chance < 0.3 or self.server.is_busy:
            name = self.server.visitor or name
            if (yield "invite", "--name", name, "--revoke"):
                self.revoked.add(name)
        else:
            self._open(name, FORMS.get(phase, "requests") if chance < 0.8 else "requests")
            if phase in ("architecture", "plan") and schedule.random.random() < 0.4:
                schedule.edit(agent, phase)
                yield "sync", "push"
            if self.pages and schedule.random.random() < 0.85:
                self._send(self.pages.pop(schedule.random.choice((0, -1))))

    def check(self, history):
        oracle.check_links(history, self.shown)

    def _open(self, name, path):
        url = self.links[name] + path
        response = self._request(name, url, None, None)
        if response and response.status_code == 200 and "<form" in response.text:
            self.pages.append(Page(name, url, response.text))

    def _send(self, page):
        schedule, [form] = self.schedule, lxml.html.fromstring(page.html).forms
        data, mark = {}, ""
        for field in form.xpath(".//input[@type='hidden']"):
            data.setdefault(field.name, []).append(field.value)
        if "/approve/" in page.url and schedule.random.random() < 0.8:
            data["decision"] = "approve"
            self.shown.setdefault((page.name, page.url.rpartition("/")[2]), []).append(marks(page.html))
        else:
            data[form.xpath(".//textarea/@name")[0]] = mark = schedule.mark()
        response = self._request(page.name, page.url, data, schedule.fault("post", self.turn))
        if response and response.status_code == 303:
            schedule.world.counts["acknowledged: a client's post"] += 1
            schedule.said |= marks(mark)

    def _request(self, name, url, data, fault):
        schedule, lag = self.schedule, self.schedule.lag()
        # Where listings lag, a server may hear of a revocation late. The journal shows when it had heard.
        is_closed = name in self.revoked and (schedule.world.locking or not lag)
        action = f"sends {sorted(marks(str(data)))} to" if data else "opens"
        line = schedule.tell(f"{name} {action} {url.split('/', 6)[6]} {fault and fault[:3]} {lag=}")
        response = self.server.request(name, url, data, fault, lag)
        schedule.story[line] += f" -> {response and response.status_code}"
        schedule.world.counts["requests to the server"] += 1
        assert not (is_closed and response and response.status_code < 400), f"revoked: {name} was let in"
        return response
