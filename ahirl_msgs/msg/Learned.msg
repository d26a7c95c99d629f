# What the policy has learned of the episode's world, as people think of it.

Tick tick
uint32 labels   # That it was learned from
Rule[] rules
string side     # The side of a corridor to keep to: right, left or empty
string summary  # One sentence
