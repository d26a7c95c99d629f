"""The baselines that the paper names: HAC and HIRO, learning from reward alone."""
