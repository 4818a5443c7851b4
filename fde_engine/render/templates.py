"""Finding and rendering templates. The user's own folder comes before the bundled one."""

import os
import re
import textwrap
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from fde_engine.errors import FdeError
from fde_engine.files import with_home
from fde_engine.rules.platform import PACKAGE, platform_named
from fde_engine.settings import FOLDERS, read_toml
from fde_engine.text import decode, one_line, printable

if TYPE_CHECKING:
    from jinja2 import Environment


M = TypeVar("M", bound=BaseModel)

_PACKAGE = Path(__file__).parent.parent
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent  # A wheel, or a checkout.


class Templates:
    def __init__(self, override: str = "") -> None:
        self.own = with_home(override) if override else FOLDERS.user_config_path / "templates"
        if override and not self.own.is_dir():
            raise FdeError("bad-setting", f"The templates folder {override} does not exist.", "Correct FDE_TEMPLATES.")

    def path(self, name: str) -> Path:
        """`platforms/NAME/FILE` is in that platform's own folder, unless the user has one of that name."""
        if (self.own / name).is_file():
            return self.own / name
        folder, _, rest = name.partition("/")
        if folder == "platforms":
            platform, _, file = rest.partition("/")
            return _platform_folder(platform) / "templates" / file
        return BUNDLED / "templates" / name

    def is_own(self, name: str) -> bool:
        return (self.own / name).is_file()

    def sheet(self, name: str, schema: type[M], platform: str = "") -> M:
        """A TOML file of data. The user's copy of a platform's sheet may also stand at the top of their folder."""
        if platform and not self.is_own(name):
            name = f"platforms/{platform}/{name}"
        try:
            return schema.model_validate(read_toml(self.path(name)))
        except ValidationError as error:
            first = error.errors()[0]
            raise self._broken(name, f"{'.'.join(map(str, first['loc']))}: {first['msg']}") from None

    def render(self, name: str, /, **values: Any) -> str:
        """Control characters are spelt out here, for every template, since anyone may have written the values."""
        from jinja2 import TemplateError, TemplateSyntaxError

        try:
            return printable(self._environment.get_template(name).render(values)).strip() + "\n"
        except TemplateSyntaxError as error:
            raise self._broken(error.name or name, f"line {error.lineno}: {error.message}") from None
        except TemplateError as error:
            raise self._broken(name, str(error)) from None

    @cached_property
    def _environment(self) -> "Environment":
        from jinja2 import Environment, FileSystemBytecodeCache, FunctionLoader, StrictUndefined

        loader = FunctionLoader(self._source)
        environment = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
        environment.autoescape = lambda name: ".html" in (name or "")
        compiled = FOLDERS.user_cache_path / "templates"
        with suppress(OSError):
            compiled.mkdir(parents=True, exist_ok=True)
        if os.access(compiled, os.W_OK):
            environment.bytecode_cache = FileSystemBytecodeCache(str(compiled))
        environment.filters.update(
            quoted=quoted, fenced=fenced, line=one_line, printable=printable, inert=inert, as_command=as_command
        )
        return environment

    def _source(self, name: str) -> str | None:
        if not (path := self.path(name)).is_file():
            return None
        return decode(path.read_bytes()) if self.is_own(name) else path.read_text("utf-8")

    def _broken(self, name: str, cause: str) -> FdeError:
        hint = "Correct it, or remove it to use the bundled one."
        return FdeError("bad-template", f"The template {self.path(name)} cannot be used: {cause}", hint)


def _platform_folder(name: str) -> Path:
    from importlib import resources

    return Path(str(resources.files(f"{PACKAGE}.{platform_named(name).name}")))


def quoted(text: str) -> str:
    """The text as a block quote, in which no line can be a heading, a field or a marker of the file."""
    return "\n".join(f"> {line}".rstrip() for line in text.strip().splitlines())


def inert(line: str) -> str:
    """A line of someone's text, with nothing in it that could open a comment and so hide what follows."""
    return line.replace("<!--", "&lt;!--")


def as_command(command: str) -> str:
    """A command as the value of a field, written so that it is read back the same."""
    if "`" not in command and "\n" not in command:
        return f"`{command}`"
    return "\n" + textwrap.indent(fenced(command), "  ")


def fenced(text: str) -> str:
    """The text in a fence that nothing in it can close, and with no line that could be one of the engine's markers."""
    # Colour codes go first, since they could hide a fence or a marker from what follows.
    plain = printable("\n".join(text.strip("\n").splitlines()))
    longest_run = max(map(len, re.findall("`+", plain)), default=0)
    fence = "`" * max(3, longest_run + 1)
    inert = re.sub(r"(?m)^(?=<!-- fde-engine:)", " ", plain)
    return f"{fence}text\n{inert}\n{fence}"
