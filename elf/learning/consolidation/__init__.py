"""Have a language model distil observations into memories."""
