"""The usual AWS settings: variables first, and then the shared files, which botocore reads."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fde_engine.errors import FdeError

if TYPE_CHECKING:
    from obstore.store import S3Credential

# botocore renews a temporary key a quarter of an hour before it ends, so it must be asked more often than that.
ASK_AGAIN_AFTER = timedelta(minutes=10)
_ENDPOINT = re.compile(r"https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w./-]*)?", re.ASCII | re.IGNORECASE)


class AwsSettings(NamedTuple):
    endpoint: str  # Empty for AWS itself.
    region: str
    ca_bundle: str
    key: Callable[[], "S3Credential"]


def read() -> AwsSettings:
    profile = _profile()
    endpoint = _variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT") or profile.get("endpoint_url", "")
    if endpoint and not _ENDPOINT.fullmatch(endpoint):  # It may hold a password, so it is not repeated.
        advice = "Set AWS_ENDPOINT_URL, or endpoint_url in the profile, to an address such as https://HOST:PORT."
        raise FdeError("bad-setting", "The S3 endpoint is not a plain http or https address.", advice)
    region = _variable("AWS_REGION", "AWS_DEFAULT_REGION") or profile.get("region") or "us-east-1"
    if not re.fullmatch(r"[\w-]+", region, re.ASCII):
        raise FdeError("bad-setting", f"{region!r} is not the name of a region.", "Correct AWS_REGION or the profile.")
    return AwsSettings(
        endpoint=endpoint.rstrip("/"),
        region=region,
        ca_bundle=_variable("AWS_CA_BUNDLE") or profile.get("ca_bundle", ""),
        key=_key_from_variables() or _key_from_botocore(),
    )


def _variable(*names: str) -> str:
    """The value of the first of these that has one."""
    values = [os.environ.get(name, "").strip() for name in names]
    return next(filter(None, values), "")


def _profile() -> dict[str, str]:
    """botocore takes a fifth of a second to import, so it is spared where it would have nothing to read."""
    is_named = _variable("AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_CONFIG_FILE")
    if not is_named and not Path("~/.aws/config").expanduser().exists():
        return {}
    from botocore.session import Session

    with _explaining_botocore():
        session = Session()
        profile = session.get_scoped_config()
        services = session.full_config.get("services", {}).get(profile.get("services"), {})
        return {**profile, **services.get("s3", {})}


def _key_from_variables() -> "Callable[[], S3Credential] | None":
    key: S3Credential = {
        "access_key_id": _variable("AWS_ACCESS_KEY_ID"),
        "secret_access_key": _variable("AWS_SECRET_ACCESS_KEY"),
        "token": _variable("AWS_SESSION_TOKEN") or None,
        "expires_at": None,
    }
    if not key["access_key_id"] or not key["secret_access_key"]:
        return None
    _check_characters(key)
    return lambda: key


def _key_from_botocore() -> "Callable[[], S3Credential]":
    from botocore.session import Session

    with _explaining_botocore():
        session = Session()
        # Away from EC2, asking for the instance's role only delays the error, so it is asked for by choice.
        if _variable("AWS_EC2_METADATA_DISABLED").lower() != "false":
            session.get_component("credential_provider").remove("iam-role")
        credentials = session.get_credentials()
    if credentials is None:
        advice = (
            "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."
            " To use an EC2 instance's role, set AWS_EC2_METADATA_DISABLED=false."
        )
        raise FdeError("signed-out", "No AWS credentials are configured.", advice)

    def current() -> "S3Credential":
        with _explaining_botocore():
            frozen = credentials.get_frozen_credentials()
        return {
            "access_key_id": frozen.access_key,
            "secret_access_key": frozen.secret_key,
            "token": frozen.token,
            "expires_at": datetime.now(UTC) + ASK_AGAIN_AFTER,
        }

    _check_characters(current())  # A login that has ended is also reported here, in its own words.
    return current


def _check_characters(key: "S3Credential") -> None:
    """These go into a header, and obstore panics over a character that a header cannot hold."""
    if not re.fullmatch(r"[ -~]+", key["access_key_id"] + (key.get("token") or "")):
        message = "The AWS key or its session token holds a character that none can have."
        raise FdeError("signed-out", message, "Copy it again, on one line.")
    if re.search(r"""^["']|\s[#;]""", key["access_key_id"]):
        message = "The AWS key has quotes around it or a comment after it, and those would be sent as part of it."
        raise FdeError("signed-out", message, "Write the key and its secret bare.")


@contextmanager
def _explaining_botocore() -> Iterator[None]:
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except (BotoCoreError, ClientError, OSError, ValueError) as error:
        message = f"The AWS settings cannot be used: {str(error).strip().rstrip('.')}."
        raise FdeError("signed-out", message, "Check AWS_PROFILE and the files in ~/.aws, or sign in again.") from None
