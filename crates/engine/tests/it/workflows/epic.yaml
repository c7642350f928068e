name: epic
steps:
  - { id: list, run: cat stories.json }
  - id: stories
    for_each: steps.list.data
    steps:
      - { id: one, call: story, with: { title: "{{ item.title }}" } }
