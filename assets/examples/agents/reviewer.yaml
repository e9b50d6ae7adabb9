kind: Prompt
name: Reviewer
description: Judges a draft against its brief.
instructions: |
  You are given a draft written for this brief: {{brief}}
  Approve it if it is clear, correct and meets the brief. If not, give one sentence of advice.
outputSchema:
  properties:
    approved:
      type: boolean
      required: true
    advice:
      type: string
