"""The baselines and hard inputs that speed is measured against."""
