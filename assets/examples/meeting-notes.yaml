# An agent gives a list of records. It is tried again if that fails, and then the failure is caught.
kind: Workflow
name: Meeting notes
description: Paste the notes of a meeting, and get a table of who does what.
outputs:
  tasks:
    type: array
actions:
  - kind: InvokeAzureAgent
    id: find_tasks
    displayName: Find the tasks
    agent:
      name: Note taker
    output:
      autoSend: false
      responseObject: Local.notes
    retry:
      attempts: 2
    onError:
      - kind: SendActivity
        id: apologise
        displayName: Say that it failed
        activity: The notes could not be read. Please try again later.
      - kind: EndWorkflow
        id: give_up
        displayName: Stop

  - kind: SetVariable
    id: sort_tasks
    displayName: Sort them by owner
    variable: Workflow.Outputs.tasks
    value: =Sort(Local.notes.tasks, owner)

  - kind: If
    id: has_tasks
    displayName: Are there any?
    condition: =CountRows(Workflow.Outputs.tasks) > 0
    then:
      - kind: SendActivity
        id: send_table
        displayName: Send the table
        activity: |
          | Who | Does |
          |---|---|
          {Concat(Workflow.Outputs.tasks, $"| {owner} | {task} |", Char(10))}
    else:
      - kind: SendActivity
        id: send_none
        displayName: Say that there are none
        activity: Nobody took on a task in these notes.
