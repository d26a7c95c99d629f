"""What was taught, on a Nav2 robot: as its planner, or as a mask for its own."""
