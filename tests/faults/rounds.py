"""Requests and their rounds: what the agents do, and what they were told."""

from tests.faults import documents, oracle


class Rounds:
    def __init__(self, schedule):
        self.schedule = schedule

    def turn(self, agent, phase):
        schedule, chance = self.schedule, self.schedule.random.random()
        mark = schedule.mark()
        if chance < 0.15:
            yield "change", "--withdraw", f"R{schedule.random.randint(2, 4)}", mark
        elif chance < 0.3 and phase != "retro":
            yield "stop", "--reason", mark
        elif chance < 0.5:
            yield "change", mark, "--accept", "grep -q good m1"  # The first round's work passes this already.
        else:
            yield "change", mark, "--accept", documents.accept(mark)

    def check(self, history):
        if history.facts("requested"):
            oracle.check_requests(history, self.schedule.world.newcomer.json("status", "acme"))
