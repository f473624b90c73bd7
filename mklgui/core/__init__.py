"""What every layer shares: specifications, errors, progress, parallel work and safe writes."""
