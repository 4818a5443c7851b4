import pytest

from tests.removal.leak import files_in


@pytest.fixture(params=["folder", "fulcra", "git", "s3"])
def stored(request, fde, other, store):
    """Both machines use one store of each kind in turn. It gives a function that reads all of the store's bytes."""
    if request.param == "fulcra":
        files = request.getfixturevalue("account").files
        return lambda: {path: files.get(path) for path in files.paths()}
    if request.param == "s3":
        place = request.getfixturevalue("s3")
        fde.env |= place.env
        other.env |= place.env
        return place.files
    if request.param == "git":
        fde.git("init", "--quiet", "--bare", str(store))
        fde.env["FDE_STORE"] = other.env["FDE_STORE"] = f"git+file://{store}"

    def read():
        if request.param == "git":  # This is what the command says to have the host do.
            fde.git("gc", "--quiet", "--prune=now", cwd=store)
        return files_in(store)

    return read
