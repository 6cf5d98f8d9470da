"""A teacher labels plain text, and a student learns from that: see docs/distillation.md."""
