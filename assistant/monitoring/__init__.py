"""What an operator's tools read: health and metrics."""
