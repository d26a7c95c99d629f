"""Each robot's controller, which takes it to a subgoal, and the training of the ant's."""
