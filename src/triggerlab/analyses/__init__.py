"""Questions put to a scenario, answered as data."""
