"""Find the memories that are relevant to a prompt: embedding, ranking and the threshold."""
