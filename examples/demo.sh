#!/bin/sh
# A scripted operator teaches an ant over the ROS graph. `make demo` runs this.
set -e

run=runs/demo
number=1
while [ -e "$run" ]; do
    number=$((number + 1))
    run=runs/demo-$number
done

ahirl teach "$run" --operator scripted --labels 0
before=$(ahirl eval "$run" --episodes 100)
ahirl teach "$run" --operator scripted --labels 30 --viewer web --speed 25
after=$(ahirl eval "$run" --picture "$run/routes.png")

echo "before: $before"
echo "after:  $after"
echo "routes: $run/routes.png"
