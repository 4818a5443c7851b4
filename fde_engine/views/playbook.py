"""`fde/playbook.md`: a section of lessons for each finished engagement, among the user's own text."""

import re

from fde_engine.engagement.snapshot import Engagement
from fde_engine.views.templates import Templates


def with_lessons(templates: Templates, playbook: str, engagement: Engagement) -> str:
    begin, end = (f"<!-- fde-engine:{edge} {engagement.slug} -->\n" for edge in ("lessons", "end-lessons"))
    section = begin + templates.render("records/lessons.md.j2", engagement=engagement) + end
    if match := re.search(f"^{begin}.*?^{end}", playbook.rstrip("\n") + "\n", re.M | re.S):
        return playbook[: match.start()] + section + playbook[match.end() :]
    return f"{playbook.rstrip() or '# Playbook'}\n\n{section}"
