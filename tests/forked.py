"""The real entry point in a process of its own. Machine forks it from the server that warm.py prepares."""

import os
import resource
import signal
import sys
from itertools import count

from fde_engine.__main__ import main


def run(arguments, environment, folder, stdout, stderr):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    stdin = os.environ.pop("STDIN", os.devnull)
    for number, (path, flags) in enumerate([(stdin, os.O_RDONLY), (stdout, os.O_WRONLY), (stderr, os.O_WRONLY)]):
        os.dup2(os.open(path, flags), number)
    sys.stdin = os.fdopen(0, closefd=False)  # multiprocessing has put a stream of its own there.
    if "KILL_AT" in environment:
        sys.addaudithook(Killer(int(os.environ.pop("KILL_AT"))))
    if "KILL_AT_CHANGE" in environment:
        sys.addaudithook(killer_at_change(int(os.environ.pop("KILL_AT_CHANGE"))))
    if most := int(os.environ.pop("CAP_MEGABYTES", 0)) * 10**6:
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if "AS_USER" in environment:
        become(*(int(number) for number in os.environ.pop("AS_USER").split()))
    sys.argv = ["fde-engine", *arguments]
    main()


def become(user, *groups):
    """An ordinary user with a group of their own and a strict umask. Only root can do this."""
    os.setgroups(groups)
    os.setgid(user)
    os.setuid(user)
    os.umask(0o077)


def killer_at_change(number):
    """SIGKILL just before the nth file, in the store or on the machine, is put in place or removed."""
    changes = count()

    def hook(event, arguments):
        is_change = event in ("os.rename", "shutil.rmtree") or (event == "os.remove" and os.path.lexists(arguments[0]))
        if is_change and next(changes) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    return hook


class Killer:
    """SIGKILL at the nth step: just before and after each event, and before each other lasting change.

    The views and blobs written between two events are all alike, so the first stands for the rest.
    """

    def __init__(self, steps):
        self.steps = steps
        self.after_event = True

    def __call__(self, event, arguments):
        if event == "os.rename":
            is_event = "/events/" in str(arguments[1])
            is_step = is_event or self.after_event or any(n in str(arguments[1]) for n in ("playbook", "landed"))
            self.after_event = is_event
        else:
            is_step = event == "subprocess.Popen" and {"merge", "update-ref", "branch"} & set(arguments[1])
        self.steps -= bool(is_step)
        if is_step and self.steps < 0:
            os.kill(os.getpid(), signal.SIGKILL)
