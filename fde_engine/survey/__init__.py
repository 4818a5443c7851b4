"""What can be learned of a repo by reading its committed files. No model is asked, and none of its code is run."""
