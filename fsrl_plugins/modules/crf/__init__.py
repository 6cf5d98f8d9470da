"""The parts of the arbitrary-order CRF. The one-pass parser uses its span CRF too."""
