"""Long jobs that have a dialog of their own: sweeps, and the papers' studies."""
