import pytest

from fde_engine import secret_patterns
from tests.acme import BRIEF, PLAN, prompt, put, reach, worker

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
KEY = "ghp_" + RANDOM
CREDENTIALS = {
    "GitHub token": KEY,
    "AWS access key": "AKIA" + "Q3EGRT7KP2XW5MZB",
    "model API key": "sk-ant-" + "api03-" + RANDOM,
    "Stripe key": "sk_live_" + RANDOM,
    "Slack token": "xoxb-" + "1234567890-" + RANDOM,
    "Google key": "AIza" + RANDOM[:35],
    "private key": "-----BEGIN OPENSSH " + f"PRIVATE KEY-----\n{RANDOM}\n-----END OPENSSH PRIVATE KEY-----",
    "JSON web token": "eyJ" + f"hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.{RANDOM}",
    "password in a URL": f"postgres://app:{RANDOM}@db.example.com/app",
    "bearer token": f"Authorization: Bearer {RANDOM}",
    "assigned credential": f'"refresh_token": "{RANDOM}"',
}


def stored(store):
    return b"".join(file.read_bytes() for file in store.rglob("*") if file.is_file()).decode(errors="replace")


@pytest.mark.parametrize("rule", CREDENTIALS)
def test_each_kind_of_credential_is_named_and_redacted(rule):
    text = f"First line\nUse {CREDENTIALS[rule]} here."
    for encoding in ("utf-8", "utf-16"):
        with pytest.raises(secret_patterns.Secret, match=rf"notes.md .* line 2 \(rule: {rule}\)"):
            secret_patterns.check("notes.md", text.encode(encoding))
    assert "[redacted]" in secret_patterns.redact(text, {})
    assert RANDOM[:16] not in secret_patterns.redact(text, {})


@pytest.mark.parametrize(
    "text",
    [
        "The token expires after an hour. Keep the password secret; send it as a Bearer token in the header.",
        "A risk-assessment-for-the-whole-programme, and the sk-learn-compatible-estimator-interface.",
        "token = tokenizer.encode_plus_with_padding_v2(text)",
        "api_key = os.environ['SERVICE_API_KEY_NUMBER_2']",
        "API_KEY=your-api-key-goes-here-1234",
        "postgres://user:password@localhost/db and https://user:${PASSWORD}@example.com",
        "commit 3e399b1fb6efeae701e515a7443d8bbb767531b9, id 123e4567-e89b-12d3-a456-426614174000",
    ],
)
def test_ordinary_text_passes(text):
    secret_patterns.check("notes.md", text.encode())
    assert secret_patterns.redact(text, {}) == text


def test_names():
    secret = (".env", "app/.env.local", "prod.env", "ID_RSA", "server.PEM", "credentials.json", "api_token.txt")
    ordinary = ("tokenizer.py", "tokens.md", "secrets.py", ".env.example", "env.py", "id_rsa.pub", "password-policy.md")
    assert [name for name in secret + ordinary if secret_patterns.secret_name(name)] == list(secret)


@pytest.mark.parametrize(("path", "text", "rule"), [("notes.md", KEY, "GitHub token"), ("my.pem", "x", "key or cert")])
def test_a_push_with_a_secret_is_refused_whole_unless_it_is_a_false_alarm(fde, store, path, text, rule):
    fde("init", "acme")
    put(fde, "brief", BRIEF)
    fde.write(f"fde/acme/{path}", text)
    done = fde("sync", "acme", "push", code=1)
    assert (path in done.err, rule in done.err, KEY in done.all) == (True, True, False)
    assert KEY not in stored(store)
    assert "Orders are counted" not in stored(store)
    fde("sync", "acme", "push", "--unsafe-allow-secrets")
    fde.write(f"fde/acme/{path}", f"{text}\nOne more line.")
    assert fde.json("sync", "acme", "push")["pushed"] == [path]


def test_sources_and_typed_text_are_guarded_too(fde, store):
    reach(fde, "interview")
    for arguments in (
        ("add", "acme", fde.write("deck.txt", KEY)),
        ("add", "acme", fde.write(".env.mine", "A=1")),
        ("add", "acme", fde.write(".pgpass", "db:5432:app:app:short")),
        ("init", "second", "--idea", KEY),
        ("init", "second", "--title", KEY),
        ("answer", "acme", "T1", f"It is\n{KEY}"),
        ("decide", "acme", CREDENTIALS["assigned credential"]),
        ("decide", "acme", f"key\t{KEY}"),
        ("decide", "acme", f"**API key:** `{RANDOM}`."),
        ("decide", "acme", f"token: v1.{RANDOM}."),
        ("decide", "acme", f"DB_PASSWORD=X!#{RANDOM}"),
        ("stop", "acme", "--reason", KEY),
        ("park", "acme", "--next", KEY),
    ):
        assert fde.error(*arguments)["code"] == "secret"
    assert RANDOM not in stored(store)


@pytest.mark.slow
def test_captured_output_is_redacted(fde, store):
    reach(fde, "prototype", plan=PLAN.replace("grep -q good spike", "echo $ONE $MY_PASSWORD; false"))
    agent = worker(fde, prototype="echo $ONE; touch spike") + f" {KEY}"
    done = fde("run", "acme", "--worker", agent, ONE=KEY, MY_PASSWORD="correct horse", FDE_ATTEMPTS=2)
    assert "[redacted] [redacted]" in prompt(fde, "prototype:2")
    assert all(secret not in stored(store) + done.all for secret in (KEY, "correct horse"))


@pytest.mark.slow
def test_a_worker_s_secret_fails_its_attempt(fde, store):
    reach(fde, "build")
    script = 'echo good > m1; if [ $ATTEMPT = 1 ]; then echo "$ONE" > config.py; fi'
    retro = 'cp "$HERE/retro.md" "$OUTPUT"; if [ $ATTEMPT = 1 ]; then echo "$ONE" >> "$OUTPUT"; fi'
    assert fde.json("run", "acme", "--worker", worker(fde, M1=script, retro=retro), ONE=KEY)["state"] == "complete"
    assert "config.py holds what looks like a credential" in prompt(fde, "M1:2")
    assert KEY not in stored(store) + fde.git("log", "-p")


def test_a_secret_that_a_later_commit_deleted_still_stops_the_code_being_saved(fde):
    reach(fde, "prototype")
    fde.commit(spike=KEY)
    fde.commit(spike="good")
    assert "spike holds what looks like a credential" in fde.error("park", "acme")["message"]
    fde("park", "acme", "--unsafe-allow-secrets")
    fde.commit(more="code")
    fde("verify", "acme")


def test_a_secret_shaped_name_is_found_even_when_another_file_has_its_content(fde):
    reach(fde, "prototype")
    fde.commit(**{".env.example": "A=1", "z.env": "A=1"})
    assert "z.env is named like a secret" in fde.error("park", "acme", "--next", "Kept")["message"]
    assert "Next: Kept" in fde("resume", "acme").out


@pytest.mark.slow
@pytest.mark.parametrize("is_named_late", [False, True])
def test_the_history_that_a_repo_had_is_saved_with_a_warning_and_new_commits_are_still_refused(fde, is_named_late):
    reach(fde, "prototype" if is_named_late else "plan")
    fde.env["GIT_COMMITTER_DATE"] = "2020-01-01T00:00:00Z"
    fde.commit(**{"old.py": f"old = {KEY}", "server.pem": "x", "settings.py": KEY})
    fde.commit(**{"old.py": "Taken out."})
    del fde.env["GIT_COMMITTER_DATE"]
    warning = "already had holds what looks like a secret, in old.py, server.pem, settings.py."
    if not is_named_late:
        put(fde, "plan", PLAN)
        assert warning in fde("approve", "acme", "plan", "--by", "Client").err
        fde("phase", "acme", "prototype")
    fde.commit(spike="good", new=CREDENTIALS["Stripe key"])
    assert "new holds what looks like a credential" in fde.error("verify", "acme")["message"]
    fde.git("reset", "--quiet", "--hard", "HEAD^")
    fde.commit(**{"spike": "good", "settings.py": f"{KEY}\nDEBUG = False"})
    told = fde("verify", "acme").err
    assert warning in told and KEY not in told


@pytest.mark.slow
def test_a_worker_keeps_its_source_files_and_is_told_what_was_left_out(fde):
    fde.commit(**{".env.test": "A=1"})
    reach(fde, "build")
    script = "touch env.mjs .env; echo B=2 >> .env.test; if [ $ATTEMPT = 2 ]; then echo good > m1; fi"
    assert fde.json("run", "acme", "--worker", worker(fde, M1=script))["state"] == "complete"
    assert "Left out of the commit, as they are named like secrets: .env." in prompt(fde, "M1:2")
    assert "env.mjs" in fde.git("ls-files") and "B=2" in fde.read(".env.test")
