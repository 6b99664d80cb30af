"""Fixed-length descriptors: their catalogue, their options and their extraction."""
