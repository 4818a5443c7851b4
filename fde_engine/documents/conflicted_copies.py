"""The copies that a sync client leaves beside a file which two machines changed at once."""

import re

# What each client puts into the copy's name, before or after the extension.
_TAGS = (
    r" ?\([^()/]*conflicted copy[^()]*(?:\(\d+\))?\)",  # Dropbox, Nextcloud
    r" \([^()/]*(?:in Konflikt stehende Kopie|copie en conflit|copia en conflicto)[^/]*?\)",  # Dropbox, translated
    r" \((?:case|unicode encoding|whitespace|selective sync) conflict[^()/]*\)",  # Dropbox
    r"\.sync-conflict-\d{8}-\d{6}(?:-[A-Z0-9]{7})?",  # Syncthing
    r"_conflict-\d{8}-\d{6}",  # ownCloud
    r" \(SFConflict [^()/]*\)",  # Seafile
    r" ?[(\[]conflicted(?: \d+)?[)\]]| ?\[conflict(?: \d+)?\]",  # pCloud, Google Drive
    r"_[^_/]+_\w{3}-\d\d-\d{6}-\d{4}_\w*Conflict",  # Synology Drive
    r"\.conflict\d+$",  # rclone bisync
)


def original_of(path: str) -> str | None:
    """The path of the file that this one is a conflicted copy of, if its name says that it is one."""
    folder, slash, name = path.rpartition("/")
    if not re.search("conflict|conflit|konflikt", name, re.I):  # This spares nearly every command the patterns.
        return None
    original = re.sub("|".join(_TAGS), "", name, flags=re.I)
    return folder + slash + original if original and original != name else None
