"""Labels, DAgger, and the policies that choose subgoals."""
