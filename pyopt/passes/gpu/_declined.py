class Declined(Exception):
    """Says why a pass leaves some code as it is."""
