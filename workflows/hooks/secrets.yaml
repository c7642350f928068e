version: 1
title: Secrets
description: Fails if a changed file holds a private key, or an AWS, GitHub, Slack or Anthropic token.
when: after-run
run: |
  pattern='BEGIN [A-Z ]*PRIVATE KEY|AKIA[0-9A-Z]{16}|gh[pousr]_[0-9A-Za-z]{36}|github_pat_[0-9A-Za-z_]{40}'
  pattern="$pattern|xox[abp]-[0-9A-Za-z-]{20}|sk-ant-[0-9A-Za-z_-]{20}"
  status=0
  for project in ./ */; do
    [ -e "$project.git" ] || continue
    here() { git -C "./$project" -c core.quotePath=false --literal-pathspecs "$@"; }
    files=$(here grep --untracked -IlE -e "$pattern") || [ $? = 1 ] || exit 2
    printf '%s\n' "$files" | while IFS= read -r file; do
      [ -n "$file" ] || continue
      # Earlier stages are committed on the run's branch, so those commits count as changes too.
      ours=$(here rev-list -1 HEAD --not --exclude='flowsmith/*' --branches -- "$file") || exit 2
      [ -z "$ours" ] && [ -n "$(here ls-files -- "$file")" ] && here diff --quiet HEAD -- "$file" && continue
      printf 'What looks like a secret is in %s%s\n' "$project" "$file"
      exit 1
    done || status=1
    [ "$project" != ./ ] || break
  done
  [ "$status" = 0 ] && echo "No changed file holds a known kind of secret."
