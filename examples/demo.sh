#!/bin/sh
# Scripted operators teach an ant to cross mazes, and then a wheeled robot a building's rules.
# `make demo` runs this.
set -e

run=runs/demo
number=1
while [ -e "$run" ] || [ -e "$run-site" ]; do
    number=$((number + 1))
    run=runs/demo-$number
done

ahirl teach "$run" --operator scripted --labels 0
before=$(ahirl eval "$run" --episodes 100)
ahirl teach "$run" --operator scripted --labels 30 --viewer web --speed 25
after=$(ahirl eval "$run" --episodes 100 --picture "$run/routes.png")

site=$run-site
ahirl teach "$site" --world site --robot wheeled --operator scripted --labels 40
learned=$(ahirl report "$site" --out "$site/report.html" --picture "$site/routes.png")

echo "mazes before: $before"
echo "mazes after:  $after"
echo "their routes: $run/routes.png"
echo "a site: $learned"
echo "its routes before and after: $site/routes.png"
