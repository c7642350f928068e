version: 1
name: flow-code-plan
description: Breaks each open code task into steps of a few minutes that hold their code.
listed: false
args:
  confirm: { type: boolean, default: true, description: Show the steps }
steps:
  - id: code_tasks
    if: record.plan.tasks | selectattr('kind', 'eq', 'code-implementation') | rejectattr('status', 'eq', 'done') | list
    steps:
      - id: code_planner
        agent:
          tier: read-only
          schema:
            type: object
            required: [tasks]
            properties:
              tasks:
                type: array
                minItems: 1
                items:
                  type: object
                  required: [id, steps]
                  properties:
                    id: { type: string, minLength: 1, description: The task's id in the plan }
                    steps: { type: string, minLength: 1, description: A numbered list in Markdown }
          prompt: |
            Write the code plan for each code task of this plan that is not done.

            {{ record.text.contract }}

            {{ record.text.plan }}
            {% if record.text.decisions %}
            ## Decisions to respect

            {{ record.text.decisions }}
            {% endif %}
            Read each file that a task names. Then break the task into steps of two to five minutes. A step names
            its file and place, and holds its complete code in the manner of the code around it: no ellipsis, no
            "and so on", no reference to another task's steps. Put a task's tests first and its check last. Keep
            to the task's own files, and make names and signatures agree between tasks, which may run at once.
      - id: step_plans
        for_each: steps.code_planner.data.tasks
        steps:
          - { id: step_plan, action: record.note, with: { title: "Code plan of {{ item.id }}", text: "{{ item.steps }}" } }
      - id: code_plan_report
        if: args.confirm
        gate:
          confirm: Confirm the code plan
          send_back: code_planner
          message: |
            {% for it in steps.code_planner.data.tasks %}## {{ it.id }}

            {{ it.steps }}

            {% endfor %}
