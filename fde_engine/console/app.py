"""The Textual application."""

from typing import ClassVar

from textual.app import App
from textual.binding import Binding, BindingType

from fde_engine.console.contexts import Contexts
from fde_engine.console.engagement_screen import EngagementScreen
from fde_engine.console.following_screen import FollowingScreen, Go
from fde_engine.console.list_screen import ListScreen
from fde_engine.session.context import Context


class Console(App[None]):
    CSS_PATH = "console.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(self, context: Context, slug: str) -> None:
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"  # It draws in the terminal's own colours, so it suits a light one too.
        self._slug = slug
        self._contexts = Contexts(context)

    def on_mount(self) -> None:
        self.push_screen(self._screen_for(self._slug))

    def on_go(self, message: Go) -> None:
        self.switch_screen(self._screen_for(message.slug))

    def _screen_for(self, slug: str) -> FollowingScreen:
        left, self._slug = self._slug, slug
        return EngagementScreen(self._contexts, slug) if slug else ListScreen(self._contexts, left)
