name: standup
abbreviation: su
description: Lists your commits on every branch since a day that you give, and the work that is not committed.
arguments:
  author: { type: string, default: "", description: "Whose commits. By default, those of git's user.email" }
steps:
  - id: since
    type: prompt
    config:
      message: Since when? A date, or words such as "last friday"
      fallbackDaysAgo: 1
  - id: report
    type: bash
    config:
      command: |
        # The report
        author="{args.author}"
        author=${author:-$(git config user.email)}
        commits=$(git log --branches --no-merges --reverse --fixed-strings --author="$author" \
          --since="{since.response}" --date=short --format='%ad %h %s') || exit
        open=$(git --no-optional-locks status --short)
        printf 'Commits since %s:\n%s\n\nNot committed:\n%s\n' "{since.response}" "${commits:-none}" "${open:-nothing}"
