"""The worker process: the only part of this package that loads the parser or a model."""
