"""What the guard takes for a secret, and what it lets pass. Every key is made up, and put together here."""

import random
import subprocess
import sys

import pytest

from fde_engine import secret_patterns
from fde_engine.secret_patterns import Secret, check, redact, secret_name
from tests.acme import reach
from tests.session.test_secrets import CREDENTIALS, KEY

HEX = "9f8e7d6c" + "5b4a3928" + "1706f5e4" + "d3c2b1a0"
WORD = "Xk29fj3L" + "q9zPw81n"
KEYS = [
    'API_KEY = "@"',
    'API_KEY: str = "@"',
    'api_key: str | None = "@"',
    'const apiKey: string = "@";',
    'const API_KEY: &str = "@";',
    'var apiKey string = "@"',
    'apiKey := "@"',
    "'api_key' => '@',",
    'os.getenv("API_KEY", "@")',
    'os.environ["API_KEY"] = "@"',
    "process.env.API_KEY || '@'",
    "TOKEN=${API_TOKEN:-@}",
    "  secret_key_base: @",
    "<apiKey>@</apiKey>",
    '{\\"access_token\\": \\"@\\"}',
]
PASSWORDS = ["DB_PASSWORD=@", "DB_PASSWORD=@\r\nA=1", 'password = "@"', "  password: @", "Host=db;Password=@;Port=1"]


@pytest.mark.parametrize(
    ("form", "value"),
    [*((form, HEX) for form in KEYS), *((form, WORD) for form in PASSWORDS), ('DB_PASS="@"', "Summer" + "2024!!")],
)
def test_a_key_is_caught_in_each_common_form_of_assignment(form, value):
    text = form.replace("@", value)
    with pytest.raises(Secret):
        check("config", text.encode())
    assert redact(text, {}) == form.replace("@", "[redacted]")


def test_a_password_in_a_url_needs_no_user():
    assert redact(f"redis://:{WORD}@cache:6379", {}) == "redis://:[redacted]@cache:6379"


@pytest.mark.parametrize(
    "text",
    [
        "postgresql://username:your_password@localhost:5432/db",
        "mysql://root:changeme@localhost/db",
        "http://localhost:3000?email=bob@example.com",
        "Our secret: 24/7-same-day-delivery-network",
        'csrf_token = "test-csrf-token-1234567890"',
        "OPENAI_API_KEY=sk-" + "x" * 40,
        "AKIA" + "IOSFODNN7EXAMPLE",
        'password = "test-password-123"',
        "password = hashed_password_v2",
        "private_key: PKCS7PrivateKeyTypes,",
        f'"NextContinuationToken": "{HEX}", "page_token": "{HEX}", "token": "{HEX}..."',
        'HEADER = "-----BEGIN RSA ' + 'PRIVATE KEY-----"',
    ],
)
def test_a_placeholder_passes(text):
    check("notes.md", text.encode())


@pytest.mark.parametrize(
    "path",
    [
        *("src/env.mjs", "src/env.server.ts", "env.cjs", "env.sh", "env.h", "env.yml", "src/vite.env.d.ts"),
        *(".env.local.example", "example.env", "reset-password.json", "design-token.json", "locales/en/secrets.json"),
        *("chart/templates/secret.yaml", "bin/token", "certifi/cacert.pem"),
    ],
)
def test_an_ordinary_file_passes_whatever_its_name(path):
    assert secret_name(path) is None


@pytest.mark.parametrize("path", [".env.production", "env.local", "templates/.env", "client_secret.json", "key.pem"])
def test_a_file_of_secrets_is_still_known_by_its_name(path):
    assert secret_name(path)


@pytest.mark.parametrize("start", [b"\xff\xd8\xff\xe0", b"RIFF\1\2\3\4WAVE", b"\0\0\0\x20ftypheic", b"II*\0", b"ID3\4"])
def test_a_photo_or_a_recording_is_not_refused_for_what_its_samples_spell(start):
    samples = f" {CREDENTIALS['AWS access key']} ".encode()
    check("file", start + samples)
    with pytest.raises(Secret):
        check("file", b"SQLite format 3\0" + samples)


def test_random_bytes_after_the_start_of_an_address_are_no_password():
    noise = random.Random(1)
    check("file.bin", b"".join(b"://" + noise.randbytes(60) for _ in range(20_000)))


def test_a_secret_is_found_in_any_version_of_a_file_however_little_of_it_is_new():
    header, body, _ = CREDENTIALS["private key"].split("\n")
    versions = [b"a\nb", f"a\n{KEY}\nb".encode(), f"{KEY}\nc".encode(), b"a\nc", f"{header}\n{body}".encode()]
    found = [data for _, data in secret_patterns.suspects(("lock", data) for data in versions)]
    assert found == [versions[1], versions[2], versions[4]]


COUNT_COMPILED = """
import atexit, runpy, sys
from fde_engine.secret_rules import compiled
atexit.register(lambda: print("compiled", compiled.cache_info().currsize, file=sys.stderr, flush=True))
runpy.run_module("fde_engine", run_name="__main__")
"""


@pytest.mark.slow
def test_a_command_that_writes_nothing_compiles_no_rule(fde):
    def compiled(*arguments):
        command = [sys.executable, "-c", COUNT_COMPILED, *arguments]
        done = subprocess.run(command, cwd=fde.folder, env=fde.env, capture_output=True, text=True, check=True)
        return int(done.stderr.rpartition("compiled")[2])

    reach(fde, "build")
    assert compiled("decide", "acme", "The token and the password are at https://example.com") > 0
    assert [compiled(name, "acme") for name in ("status", "next", "log", "resume")] + [compiled("list")] == [0] * 5
