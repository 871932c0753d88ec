"""Takes each safety rule out of a copy of the product, and shows that the unit tests then fail."""
