name: stale-branches
abbreviation: sb
description: Lists local branches that are merged or long untouched. Can delete the merged ones.
arguments:
  days: { type: number, default: 60, description: A branch without a commit for this long is stale }
  base: { type: string, default: "", description: "What counts as merged. By default main, master or trunk" }
  delete: { type: boolean, default: false, description: Delete the merged branches }
steps:
  - id: trunk
    type: bash
    config:
      command: |
        # Find the base
        given="{args.base}"
        for name in ${given:-main master trunk}; do
          git show-ref --verify --quiet "refs/heads/$name" && { echo "$name"; exit; }
        done
        echo "There is no branch ${given:-main, master or trunk}. Name one with --arg base=..." >&2
        exit 1
  - id: merged
    type: bash
    config:
      command: |
        # Merged, but for lasting and checked-out branches
        git for-each-ref --merged "refs/heads/{trunk.stdout}" --format '%(refname:lstrip=2) %(worktreepath)' refs/heads |
          awk -v base="{trunk.stdout}" 'NF == 1 && $1 != base && $1 !~ /^(main|master|trunk|develop)$/ { print $1 }'
  - id: report
    type: bash
    config:
      command: |
        # The report
        merged="{merged.stdout}"
        old=$(git for-each-ref --no-merged "refs/heads/{trunk.stdout}" --sort committerdate \
          --format '%(committerdate:unix) %(committerdate:short) %(refname:lstrip=2) (%(authorname))' refs/heads |
          awk -v now="$(date +%s)" -v days="{args.days}" '$1 < now - days * 86400 { sub(/^[0-9]+ /, ""); print }')
        printf 'Merged into %s:\n%s\n\n' "{trunk.stdout}" "${merged:-none}"
        printf 'Not merged, and untouched for %s days:\n%s\n' "{args.days}" "${old:-none}"
  - id: prune
    type: bash
    capabilities: { git: [] }
    config:
      command: |
        # Delete the merged ones, if asked to
        "{args.delete}" || exit 0
        for name in $(echo "{merged.stdout}"); do git branch -d -- "$name" || failed=1; done
        exit "${failed:-0}"
