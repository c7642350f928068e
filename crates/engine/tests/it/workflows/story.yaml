name: story
args:
  title: { type: string }
steps:
  - { id: code, agent: "Implement this story: {{ args.title }}" }
  - { id: test, check: make test }
  - { id: land, action: git.merge, with: { message: "{{ args.title }}" } }
