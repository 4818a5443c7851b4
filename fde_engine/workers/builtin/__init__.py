"""`model:NAME`: the built-in worker, for any OpenAI-compatible endpoint. Its libraries load when there is work."""

from importlib.util import find_spec

from fde_engine.errors import FdeError
from fde_engine.settings import Settings
from fde_engine.workers.builtin.endpoint import Endpoint, named_endpoint
from fde_engine.workers.protocol import Assignment, Report

_EXTRA = ("pydantic_ai", "pydantic_ai_harness", "openai", "fastmcp", "keyring")


class BuiltinWorker:
    def __init__(self, model: str, settings: Settings) -> None:
        self.name = f"model:{model}"
        self.model = model
        self.settings = settings
        self._has_reached_endpoint = False

    def check(self) -> str:
        return f"The model extra is installed. {self._endpoint().probe(self.model)}"

    def work(self, assignment: Assignment) -> Report:
        endpoint = self._endpoint()
        from fde_engine.workers.builtin.agent_run import AgentRun

        report = AgentRun(self.model, endpoint, self.settings, assignment, self._has_reached_endpoint).run()
        self._has_reached_endpoint = True
        return report

    def _endpoint(self) -> Endpoint:
        if not all(map(find_spec, _EXTRA)):
            hint = "In a clone of fde-engine, run `pip install '.[model]'`."
            raise FdeError("worker-missing", f"{self.name} needs the model extra, which is not installed.", hint)
        return named_endpoint(self.settings)
