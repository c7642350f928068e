version: 1
title: Environment file
description: Copies .env.example to .env in each project that ignores .env and has none.
when: new-workspace
run: |
  made=0
  for project in ./ */; do
    [ -e "$project.git" ] || continue
    if [ -f "$project.env.example" ] && [ ! -e "$project.env" ] && git -C "./$project" check-ignore -q .env; then
      cp -- "$project.env.example" "$project.env" || exit
      made=$((made + 1))
    fi
    [ "$project" != ./ ] || break
  done
  echo "Made .env in $made of the projects."
