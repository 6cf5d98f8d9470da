"""The network of Fei et al. (2021), from word vectors to parses."""
