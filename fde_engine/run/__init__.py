"""`run`: the loop that takes step after step, and the scheduler that keeps its workers busy."""
