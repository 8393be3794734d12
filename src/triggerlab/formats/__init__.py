"""Files, turned into spaces and inputs."""
