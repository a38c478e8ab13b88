"""The Gymnasium envs and their spaces."""
