"""One agent's view of a team: its folder, and the channel that its events travel on."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from fde_engine.coord import wire
from fde_engine.coord.channels import Channels, channels_of
from fde_engine.coord.names import checked_name
from fde_engine.errors import FdeError, Unreachable, UsageError
from fde_engine.remedies import Action
from fde_engine.store.protocol import Store

_CONFIG = "_coord/bus-v3/records.json"
_INDEX = "_coord/summaries.json"
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_VERSIONS = {
    "protocol_version": 1,
    "cursor_schema_version": 1,
    "cursor_generation": 0,
    "cursor_activated_at": None,
    "minimum_reader_version": "1.8.0",
    "minimum_writer_version": "1.8.0",
}


class Team:
    def __init__(self, store: Store, name: str, agent: str) -> None:
        self.store = store
        self.name = checked_name(name, "a team")
        self.agent = checked_name(agent, "an agent on the bus", Action("name-agent"))
        self._channel: str | None = None

    def path(self, relative: str) -> str:
        if {"", ".", ".."} & set(relative.split("/")):
            raise UsageError(f"{relative!r} is not a path inside the team's folder.", "Use a plain name.")
        return f"team/{self.name}/{relative}"

    @cached_property
    def channels(self) -> Channels:
        return channels_of(self.store, self.path("_coord/bus-v3/local-records"))

    def channel(self) -> str | None:
        """The id of the bus's channel. Its absence is not remembered, so a worker that starts early sees it appear."""
        if self._channel is None and (data := self.store.read(self.path(_CONFIG))) is not None:
            self._channel = self._configured(wire.decode(data))
        return self._channel

    def is_set_up(self) -> bool:
        return self.channel() is not None

    def set_up(self) -> None:
        if self.is_set_up():
            return
        with self.store.lock(f"team-{self.name}"):
            channel = self.channels.provide(f"Coord bus: {self.name}")
            # Without an index coord-engine's `inbox` is empty. It goes first, so that a crash cannot leave it out.
            if self.store.read(self.path(_INDEX)) is None:
                index = {"rows": [], "reconcile_cursor": {"watermark": wire.iso(wire.now()), "processed": {}}}
                self.store.write(self.path(_INDEX), wire.encode(index))
            if not self.is_set_up():
                config = {"data_type": f"MomentAnnotation/{channel}", "api_version": "v1alpha1", **_VERSIONS}
                self.store.write(self.path(_CONFIG), wire.encode(config))
                self._channel = self._configured(config)

    def record(self, channel: str, note: Mapping[str, object]) -> None:
        import uuid

        row = {"id": str(uuid.uuid4()), "sources": [self.agent], "tags": self._tags, "note": wire.compact(note)}
        self.channels.append(channel, row | {"recorded_at": wire.iso(wire.now())})

    def read_all(self, folder: str, files: Mapping[str, str]) -> dict[str, bytes | None]:
        """The content of files from a listing of `folder`, by name."""
        found = self.store.each(lambda name: self.store.read(self.path(f"{folder}/{name}"), files[name]), files)
        return dict(zip(files, found, strict=True))

    @cached_property
    def _tags(self) -> list[str]:
        """This agent's tags. They only sort the timeline, so no problem with them stops a write."""
        tags = []
        with suppress(Unreachable, AttributeError):
            config = wire.decode(self.store.read(self.path("_coord/bus-v3/tags.json")))
            own = config.get("agents", {}).get(self.agent, {})
            tags = [*map(own.get, ("agent", "platform", "harness", "model")), config.get("base")]
        return [tag for tag in wire.strings(tags) if re.fullmatch(_UUID, tag)]

    def _configured(self, config: dict[str, Any]) -> str:
        """The channel that the bus's config names, if this engine can use that bus."""
        version = config.get("protocol_version", 1)
        if not (channel := channel_in(config)):
            problem = "does not name a v1alpha1 MomentAnnotation channel"
        elif type(version) is not int or version != 1:
            problem = f"has protocol_version {version!r}, and only 1 is known"
        elif 0 < len(_VERSIONS.keys() & config.keys()) < len(_VERSIONS):
            problem = "has only some of its version fields"
        else:
            return channel
        raise FdeError("bad-bus", f"{self.path(_CONFIG)} {problem}.", "Repair that file, or use another team.")


def channel_in(config: Mapping[str, object]) -> str | None:
    if (config.get("api_version") or "v1alpha1") != "v1alpha1":
        return None
    match = re.fullmatch(f"MomentAnnotation/({_UUID})", str(config.get("data_type")).strip())
    return match[1] if match else None
