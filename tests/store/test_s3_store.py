"""What is particular to the S3 store, against a real SeaweedFS."""

import pytest

from tests import acme

pytestmark = pytest.mark.slow


def test_a_second_machine_reads_what_the_first_wrote(s3, fde, other):
    fde.env |= s3.env
    other.env |= s3.env
    acme.reach(fde, "architecture")
    assert other.json("status", "acme")["phase"] == "architecture"
    assert "fde/engagements/acme/engagement.md" in s3.files()
