"""Latent class models: their fit, the choice of a size, and the agreement of two sets of classes."""
