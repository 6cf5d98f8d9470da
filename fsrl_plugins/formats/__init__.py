"""Files to annotations and back. Nothing here uses tensors or AllenNLP."""
