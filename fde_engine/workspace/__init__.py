"""What lives on this machine: the mirror, the repo and the commands run in it."""
