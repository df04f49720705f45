"""What every HTTP request passes through: logging, probes, metrics and outages."""
