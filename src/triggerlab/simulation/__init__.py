"""From scenarios to simulated runs. Start with `jobs`: the rest cuts, counts, stores and tabulates its work."""
