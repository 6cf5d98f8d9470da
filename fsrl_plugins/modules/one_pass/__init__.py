"""The parts of the one-pass parser."""
