"""The strategy protocol, and one module per strategy."""
