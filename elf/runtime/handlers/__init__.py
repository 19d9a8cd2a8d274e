"""One function for each event. It takes the parts that it needs, and returns an `Outcome`."""
