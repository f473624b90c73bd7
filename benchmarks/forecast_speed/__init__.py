"""How long forecasting takes, beside release 0.2.0."""
