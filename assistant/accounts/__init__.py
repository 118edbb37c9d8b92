"""Who may come in, and by which way: what askgrc adds to django-allauth."""
