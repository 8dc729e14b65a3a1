"""The engine that needs no language model: it finds, ranks and quotes."""
