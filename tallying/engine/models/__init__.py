"""Statistical models of how voters rank: their likelihoods, fits and samplers."""
