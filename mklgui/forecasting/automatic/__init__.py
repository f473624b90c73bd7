"""The search behind Auto: many kernel machines, judged by held-out free runs and joined into one."""
