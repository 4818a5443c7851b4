"""The set-up and suites to propose for projects whose own tool does nearly everything, such as Go and cargo."""

from collections.abc import Iterator

from fde_engine.engagement.facts import ProposedStep, ProposedSuite, Purpose
from fde_engine.survey.files import Folder
from fde_engine.survey.proposal import Proposal


def proposals(folder: Folder) -> Iterator[Proposal]:
    if folder.has("go.mod"):
        yield _go(folder)
    if folder.has("Cargo.toml"):
        yield _rust(folder)
    if folder.has("Gemfile"):
        yield _ruby(folder)
    if any(path.startswith("src/test/") or "/src/test/" in path for path in folder.paths):
        yield _java(folder)


def _suite(purpose: Purpose, title: str, command: str, *signs: str) -> ProposedSuite:
    return ProposedSuite(purpose=purpose, title=title, command=command, signs=signs)


def _go(folder: Folder) -> Proposal:
    """Downloads are a step of their own, since in the sandbox only set-up has the network."""
    suites = [
        _suite("lint", "go vet passes", "go vet ./...", "go vet"),
        _suite("build", "The Go code builds", "go build ./...", "go build"),
    ]
    if any(path.endswith("_test.go") for path in folder.paths):
        suites.insert(0, _suite("test", "The Go tests pass", "go test ./...", "go test", "gotestsum"))
    if folder.has("go.sum") and not folder.has("vendor/modules.txt"):
        return Proposal((ProposedStep(title="Fetch the Go modules", command="go mod download"),), tuple(suites))
    return Proposal((), tuple(suites))


def _rust(folder: Folder) -> Proposal:
    manifest = folder.toml("Cargo.toml")
    locked = " --locked" if any(place.has("Cargo.lock") for place in folder.lineage) else ""
    flags = locked + (" --workspace" if "workspace" in manifest else "")
    suites = [_suite("build", "The Rust code builds", f"cargo build{flags}", "cargo build")]
    sources = [path for path in folder.paths if path.endswith(".rs")]
    has_test_files = any(path.startswith("tests/") or "/tests/" in path for path in sources)
    if has_test_files or any("test]" in text for text in folder.texts(sources[:100]).values()):
        command = f"cargo test --no-fail-fast{flags}"
        suites.insert(0, _suite("test", "The Rust tests pass", command, "cargo test", "cargo nextest"))
    if any(manifest.get(key) for key in ("dependencies", "dev-dependencies", "build-dependencies", "workspace")):
        return Proposal((ProposedStep(title="Fetch the crates", command=f"cargo fetch{locked}"),), tuple(suites))
    return Proposal((), tuple(suites))


def _ruby(folder: Folder) -> Proposal:
    """A Gemfile with no tests beside it is often just that of a project's web site."""
    bundle, title = "BUNDLE_PATH=.cache/bundle bundle", "The Ruby tests pass"
    if any(path.endswith("_spec.rb") for path in folder.under("spec/")):
        suite = _suite("test", title, f"{bundle} exec rspec", "rspec", "rake")
    elif folder.has("Rakefile") and any(path.endswith(".rb") for path in folder.under("test/")):
        suite = _suite("test", title, f"{bundle} exec rake test", "rake", "rails test")
    else:
        return Proposal()
    inputs = folder.from_top(folder.present("Gemfile", "Gemfile.lock"))
    return Proposal((ProposedStep(title="Install the gems", command=f"{bundle} install", inputs=inputs),), (suite,))


def _java(folder: Folder) -> Proposal:
    if folder.has("pom.xml"):
        program = "./mvnw" if folder.has("mvnw") else "mvn"
        return Proposal((), (_suite("test", "The Maven tests pass", f"{program} --batch-mode test", "mvn", "mvnw"),))
    if folder.present("build.gradle", "build.gradle.kts"):
        program = "./gradlew" if folder.has("gradlew") else "gradle"
        command = f"{program} --no-daemon test"
        return Proposal((), (_suite("test", "The Gradle tests pass", command, "gradle", "gradlew"),))
    return Proposal()
