"""Python parts of pemsim."""
