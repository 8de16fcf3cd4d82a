"""What the Evaluate page sets up: a team's cases, versions A and B, and running them together."""
