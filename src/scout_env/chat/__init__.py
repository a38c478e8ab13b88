"""The conversation with a model: the prompt, results and replies. It needs no provider's SDK."""
