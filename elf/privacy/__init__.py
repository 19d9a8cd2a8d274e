"""Find and remove what must never be stored or shared."""
