"""Arrays in, arrays out: kernels, linear algebra, tuning and the fitted model."""
