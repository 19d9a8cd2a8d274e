"""What guards learn from the work tree: what has changed, what has passed, and what a turn did."""
