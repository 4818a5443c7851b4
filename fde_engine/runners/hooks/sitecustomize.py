"""Python loads this at start-up, through PYTHONPATH. Every Python must be able to run it, Python 2 included."""

import os
import sys

if __name__ == "sitecustomize":
    folder = os.path.dirname(os.path.abspath(__file__))
    if sys.version_info >= (3, 8):
        __import__("_fde_hook.startup")

    # Where PYTHONPATH was empty, `PYTHONPATH=$PYTHONPATH:src` has an empty entry, which means the working folder.
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if folder + "/" in entries and set(entries) - {folder, folder + "/"} and folder in sys.path:
        sys.path.insert(sys.path.index(folder), os.getcwd())
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]

    # Now the sitecustomize that this one hid takes its place. If there is none, Python ignores the ImportError.
    this_module = sys.modules.pop("sitecustomize")
    __import__("sitecustomize")
