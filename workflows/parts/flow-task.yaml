version: 1
name: flow-task
description: "Does one task of the plan, in a lane of `for_each: tasks`: a test that fails, the code, and the proof."
listed: false
args:
  id: { type: string, default: "", description: The task's id }
  test_first: { type: boolean, description: Its test must be seen to fail first }
  reads_only: { type: boolean, description: It changes no file }
  dual: { type: boolean, description: Keep the test writer and the implementer apart }
  agent: { type: string, default: "", description: Who does it }
  tester: { type: string, default: "", description: "Who writes its tests, if not the same" }
instructions: |
  ## Your task in the plan

  {{ record.text.task }}

  Keep to the files that it lists. Other agents may be at work on the plan's other files. Do not commit.

  If the plan rests on something untrue, such as an API that is not there, a clash of versions or a module that it
  overlooked, do not work around that: stop, and report it as `wrong_assumption` if your reply has that field. The plan
  is then amended with the person. A slip, such as a typo or a missed import, is no wrong assumption.

  The whole plan serves this goal:

  {{ record.text.contract }}
  {% if record.text.decisions %}
  ## Decisions to respect

  {{ record.text.decisions }}
  {% endif %}{% for it in record.capabilities if it.applies and it.state == 'present' %}
  Installed, and meant for such a task: {{ it.name }}. {{ it.note }}
  {% endfor %}
steps:
  - id: test_first
    if: args.test_first
    retry: 2
    steps:
      - id: test_writer
        on_failure: ask
        agent:
          use: "{{ args.tester or args.agent }}"
          schema: &account
            type: object
            required: [summary]
            properties:
              summary: { type: string, description: "What you did or found, and what you could not do" }
              wrong_assumption:
                type: [object, "null"]
                description: Null, unless the task cannot be done as planned. Otherwise your edits are set aside
                required: [assumed, found]
                properties:
                  assumed: { type: string, minLength: 1 }
                  found: { type: string, minLength: 1, description: "With the file and line, or the output, that shows it" }
          prompt: |
            Write the tests of task {{ args.id }}, and no production code.

            Test the behaviour that the task describes, through its public interface, with its edge cases. Write them
            so that a wrong or hard-coded implementation would fail. Run the task's check, and see it fail because
            the behaviour is missing. A function or module that does not exist yet is such a failure, also where it
            stops the build. Where the task changes behaviour, change the listed tests that expect the old one.

            When you finish, the engine takes back any edit to production code, and any existing test that you
            weakened. It then runs the check itself. A pass, a syntax error or a run of no tests is refused. After
            that your tests are sealed, and not even their layout can change. So get them right now, and run the
            project's formatter and linter on them, if it has any.

            - "It is too simple to test." Then the test takes a minute.
            - "I will write the code first, to see its shape." It will be taken back. The test is where you pick the shape.
            - "Tests afterwards come to the same." A test that has never failed may be unable to.
            - "It needs a stub to load." It does not: the missing name is the failure. A stub is taken back.
            - "There is no test framework." The language's own runner or a script with assertions will do.
            - "I tried it by hand." Nobody can run that again.
            - "It is only a refactoring", or "it works already." If no test can fail, report a wrong assumption.
            - "There is no time." Nothing else can start until a test has failed.
            {% for note in record.notes if note.title == 'Code plan of ' ~ args.id and not args.dual %}
            ## The code plan, of which only the tests are yours

            {{ note.text }}
            {% endfor %}{% if steps.red.error %}
            ## Your last try was refused

            {{ steps.red.error }}
            {% endif %}
      - id: red
        if: not (steps.test_writer.ok and steps.test_writer.data.wrong_assumption)
        action: test.red
  - id: untestable
    if: steps.test_writer.ok and steps.test_writer.data.wrong_assumption
    action: plan.fallback
    with:
      assumed: "{{ steps.test_writer.data.wrong_assumption.assumed }}"
      found: "{{ steps.test_writer.data.wrong_assumption.found }}"

  - id: researcher
    if: args.reads_only
    on_failure: ask
    agent:
      use: "{{ args.agent }}"
      tier: read-only
      prompt: |
        Look into task {{ args.id }}, which changes no file. Your reply is kept for the person and for the later tasks.
        Give each conclusion with its file and line or its URL, and mark a guess as one.
  - id: research
    if: steps.researcher.ok
    action: record.note
    with: { title: "Findings of {{ args.id }}", text: "{{ steps.researcher.output }}" }

  - id: implementer
    if: not args.reads_only
    on_failure: ask
    agent:
      use: "{{ args.agent }}"
      schema: *account
      prompt: |
        Implement task {{ args.id }}, in the manner of the code around it.
        {% if args.test_first %}
        Its tests are written, and the engine has seen them fail. Write the least code that makes them pass for the
        right reason, then tidy it while they stay green.

        {{ steps.red.output }}
        {% if steps.test_writer.ok and not args.dual %}
        Their author says: {{ steps.test_writer.data.summary }}
        {% endif %}{% elif record.plan.tasks | selectattr('id', 'eq', args.id) | selectattr('tests') | list %}
        Add or update the tests that it lists.
        {% endif %}
        Mend your own slips as you go, and run the check after your last edit.
        When you finish, the engine takes back edits to {{ 'any test' if args.test_first else 'tests that the task does not list' }}
        and to what the checks run, then runs the check itself. Only that result counts, so report what you saw, with no
        "should" or "probably".

        - "It looks right." Run it.
        - "It passed earlier." That was other code.
        - "I checked it by hand." The check decides.
        - "The test is wrong." Then report a wrong assumption. Deleting, skipping or loosening it is undone.
        - "That failure is a known issue." It fails the task all the same.
        - "It cannot run here." Say what is missing, with the output.
        - "A special case for the test's input will do." That is no implementation, and the diff is read.
        - "I can say that it is complete." No words end a task.
        {% for note in record.notes if note.title == 'Code plan of ' ~ args.id or note.title is startingwith('Findings of') %}
        ## {{ note.title }}

        {{ note.text }}
        {% if loop.last %}
        Where these notes and the task differ, the task holds.
        {% endif %}{% endfor %}
  - id: unworkable
    if: steps.implementer.ok and steps.implementer.data.wrong_assumption
    action: plan.fallback
    with:
      assumed: "{{ steps.implementer.data.wrong_assumption.assumed }}"
      found: "{{ steps.implementer.data.wrong_assumption.found }}"

  - { id: green, action: test.green, on_failure: continue }
  - id: debug
    if: not steps.green.ok
    call: flow-debug
    with: { subject: "task {{ args.id }}", failure: "{{ steps.green.error }}", agent: "{{ args.agent }}" }
