"""From obstore's errors to short ones. Its classes do not tell the causes apart, so the server's reply is read."""

import re
from typing import NamedTuple

from fde_engine.errors import FdeError, ReadOnly, Unreachable

_WRONG_KEY = ("InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken", "TokenRefreshRequired")
_WRONG_REGION = ("PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException")


class Reply(NamedTuple):
    status: int  # Zero if the server gave none.
    code: str  # S3's name for the error, if it gave one.

    def __str__(self) -> str:
        return f"{self.status} {self.code}".strip()


class Refused(Unreachable):
    """The server answered, and did not do as it was asked."""

    def __init__(self, message: str, remedy: str, reply: Reply) -> None:
        super().__init__(message, remedy)
        self.reply = reply


def reply_in(error: Exception) -> Reply:
    status = re.search(r"status code: (\d{3})", str(error))
    code = re.search(r"<Code>([\w.]{1,60})</Code>", str(error))
    if "redirect without LOCATION" in str(error):
        return Reply(301, "PermanentRedirect")
    return Reply(int(status[1]) if status else 0, code[1] if code else "")


def explain(error: Exception, verb: str, bucket: str, server: str) -> FdeError:
    """Only an outage and a refused write are Unreachable, since a reader can go on after those."""
    reply = reply_in(error)
    if reply.code == "NoSuchBucket":
        advice = "Check its name and AWS_ENDPOINT_URL, or create it."
        return FdeError("no-bucket", f"There is no bucket '{bucket}' at {server}.", advice)
    if reply.code in _WRONG_KEY or reply.status == 401:
        advice = "Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."
        return FdeError("signed-out", f"{server} does not accept the AWS key ({reply}).", advice)
    if reply.code in _WRONG_REGION:
        message = f"The bucket '{bucket}' is in another region ({reply})."
        return FdeError("bad-setting", message, "Set AWS_REGION to the bucket's region.")
    if reply.code == "RequestTimeTooSkewed":
        return Refused(f"{server} finds this machine's clock wrong.", "Set the clock, then try again.", reply)
    if reply.status == 403:
        message = f"The AWS key may not {verb} files in the bucket '{bucket}' ({reply})."
        advice = f"Use a key that may {verb} there."
        return FdeError("signed-out", message, advice) if verb in ("read", "list") else ReadOnly(message, advice)
    if reply.status:
        advice = "Try again later." if reply.status >= 429 else "Check that AWS_ENDPOINT_URL names an S3 server."
        return Refused(f"{server} could not {verb} files in the bucket '{bucket}' ({reply}).", advice, reply)
    if "InvalidCertificate" in str(error):
        return Unreachable(f"The certificate of {server} is not trusted.", "Name its authority in AWS_CA_BUNDLE.")
    return Unreachable(f"Cannot reach S3 at {server}.", "Check the network and AWS_ENDPOINT_URL, then try again.")
