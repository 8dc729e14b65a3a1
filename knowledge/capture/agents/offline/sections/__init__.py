"""The parts of a doc, written from the findings."""
