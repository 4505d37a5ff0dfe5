"""What is read from and written to disk: inputs, recordings, model files and data sets."""
