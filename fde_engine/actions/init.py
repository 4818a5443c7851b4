"""`init` and `add`: starting an engagement and giving it source material."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from fde_engine.engagement.facts import Fact, PlatformChosen, Retitled, SourceAdded, Started, Surveyed
from fde_engine.engagement.state import FIRST_PLATFORM
from fde_engine.errors import FdeError, UsageError, did_you_mean
from fde_engine.git.repo import Repo
from fde_engine.intake.read_sources import read_sources
from fde_engine.intake.sources import record_sources
from fde_engine.remedies import Action, Remedy
from fde_engine.rules import gates
from fde_engine.rules.platform import all_platforms
from fde_engine.session.code import user_repo
from fde_engine.session.code.placement import placement_facts
from fde_engine.session.code.surveying import due_survey
from fde_engine.session.context import Context
from fde_engine.session.open import connect, exists, finish, open_to_edit
from fde_engine.session.outside.import_outside import import_outside
from fde_engine.session.platform_services import default_platform
from fde_engine.session.removal import local_copies
from fde_engine.session.session import Session
from fde_engine.store.layout import check_slug
from fde_engine.text import one_line


class Beginning(NamedTuple):
    """What an engagement is started with. Whatever is empty is left to its default, or left as it is."""

    title: str = ""
    files: Sequence[Path] = ()
    idea: str | None = None
    platform: str = ""
    encoding: str = ""

    @property
    def has_sources(self) -> bool:
        return bool(self.files) or self.idea is not None


def init(context: Context, slug: str, beginning: Beginning) -> list[SourceAdded]:
    check_slug(slug)
    platform = _platform(beginning.platform) or default_platform(context.store)
    sources = read_sources(context, slug, beginning.files, beginning.idea, beginning.encoding)
    with context.store.lock(slug):
        session = connect(context, slug)
        if exists(session):
            remedy = Remedy("To start a new one, choose another slug.", Action("continue", slug))
            raise FdeError("exists", f"engagement '{slug}' already exists.", remedy)
        if elsewhere := context.left_behind(lambda name: name == slug):
            context.progress.tell(elsewhere)
        started = Started(
            title=one_line(beginning.title) or slug, platform="" if platform == FIRST_PLATFORM else platform
        )
        added = record_sources(session, sources, started)
        import_outside(session)
        local_copies.keep_in_step(session)
        finish(session, "make")
    context.warn_of_readers()
    return added


def meet_repo(context: Context, slug: str, named: Path | None, branch: str, workdir: Path | None) -> Surveyed | None:
    """Take the repo of an engagement that has just been started, and survey it. Say what to do if that is refused."""
    if not (named or branch or workdir or Repo.around(context.folder)):
        return None
    with open_to_edit(context, slug) as session:
        try:
            if named:
                user_repo.find_repo(session, named)
            session.record(*placement_facts(session, branch, workdir))
        except FdeError as error:
            advice = f"{error.remedy.advice} The engagement is started, so give the option again as you go on."
            error.remedy = Remedy(advice.strip(), Action("continue", slug))
            raise
        session.record(*due_survey(session))
        return session.state.survey


def amend(context: Context, slug: str, beginning: Beginning) -> None:
    """Give an engagement that exists the title, platform and sources that `run` was told to start it with."""
    title, platform = one_line(beginning.title), _platform(beginning.platform)
    if not (title or platform or beginning.has_sources):
        return
    sources = read_sources(context, slug, beginning.files, beginning.idea, beginning.encoding)
    with open_to_edit(context, slug) as session:
        facts: list[Fact] = []
        if platform and platform != session.state.platform:
            context.require_person("change the platform")
            facts.append(PlatformChosen(platform=platform))
        if title and title != session.state.title:
            facts.append(Retitled(title=title))
        if record_sources(session, sources, *facts):
            _warn_if_too_late(session)


def add(context: Context, slug: str, files: Sequence[Path], idea: str | None, encoding: str = "") -> list[SourceAdded]:
    """A source that the engagement already holds is left out, so repeating a command adds nothing."""
    sources = read_sources(context, slug, files, idea, encoding)
    with open_to_edit(context, slug) as session:
        added = record_sources(session, sources)
        _warn_if_too_late(session)
        return added


def _warn_if_too_late(session: Session) -> None:
    if session.state.phase == "retro":
        stands = "is complete" if gates.is_complete(session.engagement) else "has finished its build"
        message = f"'{session.slug}' {stands}, so a source is kept but starts no work."
        session.context.warn(message, Remedy("", Action("change", session.slug)))


def _platform(typed: str) -> str:
    name, known = typed.strip().lower(), all_platforms()
    if name and name not in known:
        raise UsageError(f"There is no platform '{typed}'.", f"{did_you_mean(name, known)}Use {' or '.join(known)}.")
    return name
