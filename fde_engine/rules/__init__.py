"""What is allowed, what counts and what comes next. Each rule is a pure function of an Engagement."""
