"""The workers that can be given a task: coding agents, the built-in worker, and any command."""
