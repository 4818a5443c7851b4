"""Running the plan's commands, with the set-up, services and variables that they need."""
