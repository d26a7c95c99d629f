# Every label of a run so far. It is one message, so that no limit on a queue's depth can cut it.

World[] worlds   # Each once
Label[] labels   # Their own world fields are left empty
uint32[] places  # For each label, the index of its world
