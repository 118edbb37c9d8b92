"""The query tree, and one module for each thing that is done with it."""
