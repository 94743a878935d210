"""Translation options, the log-linear model, beam search and n-best lists."""
