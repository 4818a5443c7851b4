"""A repo's shape, from its paths alone: its folders, languages, manifests and notes."""

import re
from collections import Counter

from fde_engine.survey.files import Folder

MOST_NAMED = 12

_LANGUAGES = {
    "Python": "py pyx",
    "JavaScript": "js mjs cjs jsx",
    "TypeScript": "ts tsx mts cts",
    "Go": "go",
    "Rust": "rs",
    "Java": "java",
    "Kotlin": "kt",
    "Scala": "scala",
    "Ruby": "rb",
    "PHP": "php",
    "C": "c",
    "C++": "cc cpp cxx hpp",
    "C#": "cs",
    "Swift": "swift",
    "Dart": "dart",
    "Elixir": "ex exs",
    "Haskell": "hs",
    "Lua": "lua",
    "Perl": "pl pm",
    "R": "R",
    "Shell": "sh bash",
    "SQL": "sql",
    "HTML": "html",
    "CSS": "css scss",
    "Vue": "vue",
    "Svelte": "svelte",
    "Terraform": "tf",
}
_PROJECT_FILES = (
    *("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile", "package.json", "deno.json", "go.mod"),
    *("Cargo.toml", "Gemfile", "pom.xml", "build.gradle", "build.gradle.kts", "composer.json", "mix.exs"),
    *("CMakeLists.txt", "Package.swift", "pubspec.yaml"),
)
_OTHER_MANIFEST = re.compile(
    r".*\.(lock|lockb|sln|csproj|gemspec)|.*-lock\.(json|yaml)|.*requirements.*\.txt|tox\.ini|noxfile\.py|go\.work"
    r"|(GNU)?[Mm]akefile|[Jj]ustfile|Dockerfile|(docker-)?compose\.ya?ml|pnpm-workspace\.yaml|tsconfig\.json|\.gitmodules"
)
_NOTE = re.compile(
    r"(readme|contributing|agents|claude|gemini|developing|development|developers|hacking|architecture|conventions"
    r"|copilot-instructions|pull_request_template)(\.(md|rst|txt|adoc|markdown))?"
    r"|codeowners|\.(cursor|windsurf|cline)rules|\.editorconfig",
    re.I,
)
# What lies in these is not the product, so it is no project of the repo's and holds none of its tests.
ASIDE = frozenset(
    {"examples", "example", "samples", "docs", "doc", "vendor", "third_party", "node_modules", "fixtures", "testdata"}
    | {"benchmarks", "bench", "venv", "site-packages"}
)


def folders(folder: Folder) -> tuple[str, ...]:
    """The largest folders, with how many files each holds. One that holds a single folder is named with it."""
    counts = Counter(path.partition("/")[0] for path in folder.paths if "/" in path and path[0] != ".")
    named = []
    for name, count in counts.most_common(MOST_NAMED):
        if name in ("src", "lib"):
            inner = {"/".join(path.split("/", 2)[:2]) for path in folder.under(f"{name}/")}
            if len(inner) == 1 and not folder.has(min(inner)):
                name = min(inner)
        named.append(f"{name}/ ({count})")
    return tuple(named)


def languages(folder: Folder) -> tuple[str, ...]:
    endings = Counter(path.rpartition(".")[2] for path in folder.paths if "." in path)
    counts = Counter({name: sum(endings[end] for end in ends.split()) for name, ends in _LANGUAGES.items()})
    return tuple(f"{name} ({count})" for name, count in counts.most_common(6) if count)


def manifests(folder: Folder) -> tuple[str, ...]:
    """Its own, and then those of the projects inside it, nearest first."""
    own = [name for name in folder.names if name in _PROJECT_FILES or _OTHER_MANIFEST.fullmatch(name)]
    return (*own, *inner_manifests(folder))[:MOST_NAMED]


def inner_manifests(folder: Folder) -> list[str]:
    endings = tuple(f"/{name}" for name in _PROJECT_FILES)
    found = [path for path in folder.paths if path.endswith(endings) and "node_modules/" not in path]
    return sorted(found, key=lambda path: path.count("/"))


def inner_projects(folder: Folder) -> list[str]:
    """The folders inside it that have a manifest of their own and are part of the product."""
    parents = dict.fromkeys(path.rpartition("/")[0] for path in inner_manifests(folder))
    return [path for path in parents if ASIDE.isdisjoint(path.split("/")) and not path.startswith((".", "test"))]


def notes(folder: Folder) -> tuple[str, ...]:
    """What was written for contributors and agents, here and in the folders above, from the repo's top."""
    found: list[str] = []
    for place in folder.lineage:
        further = [path for path in place.under(".github/", "docs/", "doc/") if path.count("/") == 1]
        paths = [path for path in place.names + further if _NOTE.fullmatch(path.rpartition("/")[2])]
        found += place.from_top(paths + place.under(".cursor/rules/"))
    return tuple(found[:MOST_NAMED])
