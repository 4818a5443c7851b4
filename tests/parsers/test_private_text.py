"""Properties of the secrets guard, and of the forms in which redaction finds a text."""

import html
import json
import shlex
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fde_engine import secret_patterns
from fde_engine.store.journal.eraser import Eraser
from fde_engine.store.journal.text_forms import forms_of
from tests.session.test_secrets import CREDENTIALS
from tests.strategies import few_examples, made_of, noise


@few_examples
@given(noise, st.sampled_from(sorted(CREDENTIALS.values())), noise)
def test_a_credential_on_its_own_line_is_found_among_any_text_and_redacted(above, credential, below):
    text = f"{above}\n{credential}\n{below}"
    with pytest.raises(secret_patterns.Secret):
        secret_patterns.check("notes.md", text.encode())
    redacted = secret_patterns.redact(text, {})
    secret_patterns.check("notes.md", redacted.encode())
    assert redacted.startswith(above) and redacted.endswith(below)


ESCAPES = (str, json.dumps, html.escape, quote, repr, lambda text: json.dumps(shlex.quote(text)))


@few_examples
@given(made_of("'", '"', "\\", "<", "&", "é", " ", "\n", "/"), st.sampled_from(ESCAPES))
def test_a_redacted_text_is_found_in_each_escape_by_its_fingerprints_alone(middle, escape):
    text = f"Kestrel{middle}Seven"
    elsewhere = Eraser(Eraser.new(forms_of(text)).redaction)
    erased = elsewhere.erase_text(f"Use {escape(text)} here.")
    assert "Kestrel" not in erased and "Seven" not in erased and erased.startswith("Use ")


def test_a_text_that_was_pasted_with_odd_spaces_is_found():
    eraser = Eraser.new(forms_of("Kestrel7 \nopens\u00a0it"))
    assert eraser.erase_text("Use Kestrel7\nopens it.") == "Use REDACTED."
