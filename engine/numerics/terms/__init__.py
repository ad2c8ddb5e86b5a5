"""The terms that a kernel is the sum of. Each owns its parameters, prior, gradient and wording."""
