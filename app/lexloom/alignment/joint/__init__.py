"""The HMM trained by agreement, with stem smoothing and priors from cognates and a dictionary."""
