"""A discriminative correlation filter that places the whole object's box."""
