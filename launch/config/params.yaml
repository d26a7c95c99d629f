# Pass a copy as `params:=FILE` or `--params FILE`. Any launch argument may be set here by its name.
/**:
  ros__parameters:
    world: rooms
    policy: planner
    start: ensemble
    ask: unsure
    pool: 60
    warmup: 0
