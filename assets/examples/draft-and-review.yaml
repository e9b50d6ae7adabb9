# A writer and a reviewer take turns until the reviewer is content, and then a person decides.
kind: Workflow
name: Draft and review
description: Say what you need written. A reviewer checks each draft before you see it.
inputs:
  brief:
    type: string
    description: What to write, and for whom.
    required: true
outputs:
  text:
    type: string
actions:
  - kind: SetVariable
    id: start
    displayName: Start from the brief
    variable: Local.request
    value: =Workflow.Inputs.brief

  - kind: InvokeAzureAgent
    id: draft
    displayName: Write a draft
    agent:
      name: Writer
    input:
      messages: =Local.request
    output:
      autoSend: false
      property: Local.draft

  - kind: InvokeAzureAgent
    id: review
    displayName: Review it
    agent:
      name: Reviewer
    input:
      messages: =Local.draft
      arguments:
        brief: =Workflow.Inputs.brief
    output:
      autoSend: false
      responseObject: Local.review

  # The count keeps two agents that never agree from going on for ever.
  - kind: If
    id: needs_work
    displayName: Does it need work?
    condition: =Not(Local.review.approved) And Local.rewrites < 2
    then:
      - kind: SetMultipleVariables
        id: pass_on_review
        displayName: Pass on the review
        assignments:
          - variable: Local.rewrites
            value: =Local.rewrites + 1
          - variable: Local.request
            value: '=$"Rewrite this draft. {Local.review.advice}{Char(10)}{Local.draft}"'
      - kind: GotoAction
        id: rewrite
        displayName: Rewrite
        actionId: draft

  - kind: SendActivity
    id: show_draft
    displayName: Show the draft
    activity: =Local.draft

  - kind: Question
    id: ask_verdict
    displayName: Ask for your verdict
    question: Will this do? If not, say what to change.
    variable: Local.verdict
    choices:
      - value: accept
        label: It will do
    allowFreeText: true

  - kind: If
    id: wants_changes
    displayName: Any changes?
    condition: =Local.verdict <> "accept"
    then:
      - kind: SetTextVariable
        id: pass_on_changes
        displayName: Pass on your changes
        variable: Local.request
        text: |-
          Rewrite this draft. {Local.verdict}
          {Local.draft}
      - kind: GotoAction
        id: redo
        displayName: Draft again
        actionId: draft
    else:
      - kind: SetVariable
        id: keep
        displayName: Keep the text
        variable: Workflow.Outputs.text
        value: =Local.draft
