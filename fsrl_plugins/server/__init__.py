"""A predictor behind HTTP. It needs the extra `serve`."""
