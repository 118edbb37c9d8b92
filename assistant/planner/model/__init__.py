"""Planning by a language model, helped and then checked by the vocabulary."""
