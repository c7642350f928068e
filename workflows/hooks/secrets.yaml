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
    found=$(cd "./$project" && { git diff -z --name-only HEAD; git ls-files -z --others --exclude-standard; } |
      xargs -0 grep -IlsE -e "$pattern" -- /dev/null || true)
    if [ -n "$found" ]; then
      printf 'What looks like a secret is in %s: %s\n' "$project" "$found"
      status=1
    fi
    [ "$project" != ./ ] || break
  done
  [ "$status" = 0 ] && echo "No changed file holds a known kind of secret."
