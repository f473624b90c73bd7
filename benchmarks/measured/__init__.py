"""Auto's probabilistic forecasts of measured series, beside those of eight peers."""
