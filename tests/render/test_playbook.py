from hypothesis import given

from fde_engine.render import playbook
from tests.strategies import examples, noise


@examples
@given(noise, noise)
def test_the_playbook_keeps_the_text_around_a_section_that_is_rewritten(above, below):
    def section(title):
        return f"<!-- fde-engine:lessons acme {title} -->\n### L7: {title}\n<!-- fde-engine:end-lessons acme -->\n"

    text = playbook.with_section(f"{above}\n{section('Old')}{below}", section("New"))
    assert text.startswith(f"{above}\n{section('New')}") and text.endswith(below)
    assert [lesson.title for lesson in playbook.lessons(text) if lesson.seen_in] == ["New"]
