# Two agents read one text at the same time. Parallel, retry and onError are Baton's own.
kind: Workflow
name: Review panel
description: Paste a text. It is reviewed and shortened at the same time, even if one agent is down.
inputs:
  text:
    type: string
    description: The text to look at.
    required: true
actions:
  - kind: Parallel
    id: panel
    displayName: Ask both at once
    branches:
      - id: judging
        displayName: Review
        actions:
          - kind: InvokeAzureAgent
            id: review
            displayName: Review it
            agent:
              name: Reviewer
            input:
              messages: =Workflow.Inputs.text
              arguments:
                brief: A clear text for a busy reader.
            output:
              autoSend: false
              responseObject: Local.review
            timeoutInMilliseconds: 60000
            retry:
              attempts: 2
              delayInMilliseconds: 500
            onError:
              - kind: SetVariable
                id: no_review
                displayName: Do without
                variable: Local.review
                value:
                  advice: The reviewer could not be reached.
      - id: shortening
        displayName: Shorten
        actions:
          - kind: InvokeAzureAgent
            id: shorten
            displayName: Shorten it
            agent:
              name: Writer
            input:
              messages: ="Make this shorter. " & Workflow.Inputs.text

  - kind: SendActivity
    id: verdict
    displayName: Give the verdict
    activity: '**Review:** {If(Local.review.approved, "Approved.", Local.review.advice)}'
