"""Settings come from a flag, else the environment, else the config file."""

import getpass
import os
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import PlatformDirs
from pydantic import AfterValidator, BaseModel, Field, ValidationError

from fde_engine.errors import FdeError, did_you_mean
from fde_engine.text import decode, well_formed

FOLDERS = PlatformDirs("fde-engine", appauthor=False)


class Settings(BaseModel, frozen=True):
    """Each setting is `name` in config.toml and `FDE_NAME` in the environment."""

    store: str = ""
    agent: Annotated[str, AfterValidator(well_formed)] = ""
    model: Annotated[str, AfterValidator(well_formed)] = ""
    team: str = "fde"
    notify: str = ""
    lease: Annotated[float, Field(gt=0)] = 1800
    poll: Annotated[float, Field(gt=0)] = 0  # Seconds. The default leaves it to the kind of store.
    templates: str = ""
    attempts: Annotated[int, Field(gt=0)] = 3
    command_timeout: Annotated[float, Field(gt=0)] = 600
    worker_timeout: Annotated[float, Field(gt=0)] = 3600
    outage_rest: Annotated[float, Field(gt=0)] = 30  # Seconds.
    record_wait: Annotated[float, Field(ge=0)] = 120
    worker: str = ""
    budget: Annotated[float, Field(ge=0)] | None = None
    allow: str = ""  # Commands, by their first words and with commas between, that a worker may run unasked.
    sandbox: bool = False
    endpoint: str = ""
    mcp_servers: str = ""
    context_window: Annotated[int, Field(gt=0)] = 64_000
    input_price: Annotated[float, Field(ge=0)] | None = None  # US dollars for a million tokens.
    output_price: Annotated[float, Field(ge=0)] | None = None
    transcription_endpoint: str = ""
    transcription_model: str = ""
    transcription_format: Literal["json", "verbose_json", "diarized_json"] = "json"
    whisper_model: str = ""


def config_path() -> Path:
    return FOLDERS.user_config_path / "config.toml"


def load_settings(**flags: object) -> Settings:
    path = config_path()
    environment = {name: os.environ.get(f"FDE_{name.upper()}") for name in Settings.model_fields}
    environment["agent"] = environment["agent"] or os.environ.get("FULCRA_COORD_AGENT")
    values: dict[str, object] = {}
    config = _read_config(path)
    if "FDE_TASK" in os.environ and config.get("sandbox") is True:  # A worker cannot turn the sandbox off.
        del environment["sandbox"]
    for source in (config, environment, flags):
        values |= {name: value for name, value in source.items() if value not in (None, "")}
    values["agent"] = values.get("agent") or _login_name()
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        message = f"The setting {name} cannot be {first['input']!r}: {first['msg'].lower()}."
        raise FdeError("bad-setting", message, f"Correct its flag, FDE_{name.upper()} or {path}.") from None


def _read_config(path: Path) -> dict[str, object]:
    if not path.exists():
        return {}
    values = {key.lower().replace("-", "_"): value for key, value in read_toml(path).items()}
    if unknown := sorted(values.keys() - Settings.model_fields.keys()):
        known = Settings.model_fields
        hint = f"{did_you_mean(unknown[0], known)}The settings are {', '.join(known)}."
        raise FdeError("bad-setting", f"{path} has an unknown setting, '{unknown[0]}'.", hint)
    return values


def read_toml(path: Path) -> dict[str, object]:
    import tomllib

    text = decode(path.read_bytes())
    if text is None:
        raise FdeError("bad-setting", f"{path} is not valid TOML: it is not text.", "Save it as plain text in UTF-8.")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = 'Correct that line. Text goes in straight quotes, as in store = "fulcra".'
        raise FdeError("bad-setting", f"{path} is not valid TOML: {error}.", hint) from None


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return f"uid-{os.getuid()}"
