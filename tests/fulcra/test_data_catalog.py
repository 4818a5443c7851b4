"""The catalog holds more than the user's own live types."""

import json

from fde_engine.fulcra import definitions
from fde_engine.fulcra.data_catalog import Catalog
from tests.standin import Reply


def loans(client):
    return definitions.custom_type(client, "Event", "Loan", "[mark]", lambda row: row["description"] == "[mark]")


def test_a_type_that_another_account_shares_is_not_taken_for_ones_own(standin, client):
    theirs = loans(client).provide()
    standin.records.types[theirs]["fulcra_userid"] = "someone-else"
    assert loans(client).provide() != theirs


def test_an_archived_type_is_left_out_and_a_readable_version_is_preferred(standin, client):
    readable = {"id": "Steps", "api_version": "v0"}
    listed = [readable, {"id": "Steps", "api_version": "v1", "queryable": False}, {"id": "Old", "deprecated": True}]
    standin.faults.add(Reply(200, listed))
    assert Catalog(client).entries() == {"Steps": readable}


def test_a_schema_may_come_as_text(standin, client):
    id = loans(client).provide()
    standin.faults.add(Reply(200, json.dumps({"properties": {"tool": {"type": "string"}}})), path="schema")
    assert definitions.add_fields(client, id, {"tool": "string", "days": "integer"}) == (["days"], [])
    assert standin.records.types[id]["record_spec"]["schema"]["properties"].keys() >= {"tool", "days"}
