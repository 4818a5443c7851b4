"""The real server, on a free port of loopback."""

import re
import signal

import httpx


class Served:
    def __init__(self, machine, *flags, **env):
        self.machine, self._flags, self._env = machine, flags, env
        self.port = 0
        self.log = ""  # What it printed. This is whole once it has stopped.
        self.http = httpx.Client(trust_env=False, timeout=60, follow_redirects=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        self.http.close()

    def start(self):
        self.process = self.machine.spawn("serve", "--port", self.port, *self._flags, **self._env)
        line = self.process.stdout.readline()
        found = re.search(r"(?<= )http://127\.0\.0\.1:(\d+)", line)
        assert found, line + self.process.stdout.read()
        self.url, self.port = found[0], int(found[1])

    def stop(self, how=signal.SIGINT):
        if self.process.returncode is None:
            self.process.send_signal(how)
            self.log += self.process.communicate(timeout=60)[0]

    def restart(self):
        """Kill it, and start it again on the same port."""
        self.stop(signal.SIGKILL)
        self.start()

    def invite(self, slug="acme", name="The owner", *flags):
        """A link, which ends in a slash."""
        return self.machine.json("invite", slug, "--name", name, "--url", self.url, *flags)["url"]

    def hidden(self, url):
        """The hidden fields of the page's forms."""
        return dict(re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', self.http.get(url).text))

    def answers(self, link, text):
        """The fields that answer the first of the questions that the link is asked now."""
        page = self.http.get(link + "questions").text
        form_key, key = (re.search(f'name="{name}" value="([^"]*)"', page)[1] for name in ("form-key", "key"))
        return {"form-key": form_key, "key": key, f"words-{key}": text}
