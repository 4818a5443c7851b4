"""Steering and cancelling tasks, before a run and in the middle of one."""

from tests.faults import documents, oracle
from tests.faults.agent import Fault


class Steering:
    def __init__(self, schedule):
        self.schedule = schedule

    def turn(self, agent, phase):
        schedule = self.schedule
        if schedule.world.running or schedule.random.random() < 0.4:
            yield from self._steer(agent, phase)
            return
        steered = Fault("interleaving", schedule.random.randrange(2, 12), "", lambda: schedule.turn(self._steer))
        worker = documents.worker(schedule.random.choice(("good", "good", "bad")))
        schedule.do(agent, "run", "--worker", worker, fault=steered, lag=schedule.lag())

    def check(self, history):
        oracle.check_steering(history)

    def _steer(self, agent, phase):
        random = self.schedule.random
        task = "prototype" if phase == "prototype" else random.choice(("M1", "M1", "M2"))
        yield "steer", task, "--cancel" if random.random() < 0.25 else f"Note {self.schedule.mark()}"
