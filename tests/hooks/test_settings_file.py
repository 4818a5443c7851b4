import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fde_engine.hooks.settings_file import SettingsFile
from tests.strategies import examples, noise

documents = st.recursive(
    noise | st.integers() | st.none(), lambda inner: st.dictionaries(noise | st.just("hooks"), inner), max_leaves=5
)


@examples
@given(st.dictionaries(noise | st.just('"hooks": {},'), documents, max_size=3), st.sampled_from([None, 2, "\t"]))
@pytest.mark.slow
def test_adding_and_removing_hooks_leaves_a_settings_file_as_it_was(given, indent):
    before = json.dumps(given | {"model": "mine"}, indent=indent).encode()
    added = SettingsFile(Path("settings.json"), before).with_hooks({"Stop": []}, or_blank=False)
    assert json.loads(added) == json.loads(before) | {"hooks": {"Stop": []}}
    assert SettingsFile(Path("settings.json"), added).with_hooks(None, or_blank=False) == before
