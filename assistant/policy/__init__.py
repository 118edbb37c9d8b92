"""What may reach a model: the resolver, and the one gate and audit for all that leaves."""
