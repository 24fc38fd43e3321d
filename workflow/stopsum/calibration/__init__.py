"""Whether posteriors are calibrated, on studies that are simulated from known values."""
