"""Reading test results from what runners print, for the runs in which no hook is loaded."""
