"""`collect`: taking in what other agents sent back, and sending on what follows from it."""

from pathlib import Path
from typing import NamedTuple

from fde_engine.actions.notify import notify
from fde_engine.delegation.collect import News, collect, send_back
from fde_engine.engagement.engagement import Engagement
from fde_engine.session.code import user_repo
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit, open_to_read


class Collected(NamedTuple):
    news: list[News]
    engagement: Engagement  # As it stands afterwards.


def collect_work(context: Context, slug: str, named_repo: Path | None) -> Collected:
    with open_to_edit(context, slug, push=True) as session:
        if named_repo:
            user_repo.find_repo(session, named_repo)
    news = collect(session)
    send_back(context, slug)
    session = open_to_read(context, slug)
    notify(session)
    return Collected(news, session.engagement)
