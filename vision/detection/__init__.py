"""The steps of reading a frame, each round one network. `vision.reader` puts them together."""
