"""Settings come from a flag, else the environment, else the config file."""

import getpass
import os
from pathlib import Path

from platformdirs import PlatformDirs
from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, ValidationError

from fde_engine.errors import FdeError
from fde_engine.text import decode

FOLDERS = PlatformDirs("fde-engine", appauthor=False)


class Settings(BaseModel):
    """Each is `name` in config.toml and `FDE_NAME` in the environment."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    store: str = ""
    agent: str = ""
    templates: str = ""
    attempts: PositiveInt = 3
    command_timeout: PositiveFloat = 600
    worker_timeout: PositiveFloat = 3600


def load_settings(**flags: object) -> Settings:
    path = FOLDERS.user_config_path / "config.toml"
    environment = {name: os.environ.get(f"FDE_{name.upper()}") for name in Settings.model_fields}
    environment["agent"] = environment["agent"] or os.environ.get("FULCRA_COORD_AGENT")
    values = _read_config(path)
    for source in (environment, flags):
        values |= {name: value for name, value in source.items() if value not in (None, "")}
    try:
        return Settings.model_validate({"agent": values.pop("agent", "") or _login_name(), **values})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0])
        if name not in Settings.model_fields:
            hint = f"The settings are {', '.join(Settings.model_fields)}."
            raise FdeError("bad-setting", f"{path} has an unknown setting, '{name}'.", hint) from None
        message = f"The setting {name} cannot be {first['input']!r}: {first['msg'].lower()}."
        raise FdeError("bad-setting", message, f"Correct its flag, FDE_{name.upper()} or {path}.") from None


def _read_config(path: Path) -> dict[str, object]:
    if not path.exists():
        return {}
    return {key.lower().replace("-", "_"): value for key, value in read_toml(path).items()}


def read_toml(path: Path) -> dict[str, object]:
    import tomllib

    text = decode(path.read_bytes())
    try:
        return tomllib.loads("\0" if text is None else text)
    except tomllib.TOMLDecodeError as error:
        hint = 'Correct that line. Text goes in straight quotes, as in store = "fulcra".'
        raise FdeError("bad-setting", f"{path} is not valid TOML: {error}.", hint) from None


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return f"uid-{os.getuid()}"
