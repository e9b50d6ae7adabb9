# The smallest useful workflow: an input, a choice and a reply. It calls no model.
kind: Workflow
name: Greeting
description: Send your name, and get a greeting back.
inputs:
  name:
    type: string
    description: Who to greet.
outputs:
  greeting:
    type: string
actions:
  - kind: If
    id: has_name
    displayName: Was a name given?
    condition: =Not(IsBlank(Trim(Workflow.Inputs.name)))
    then:
      - kind: SetTextVariable
        id: by_name
        displayName: Greet by name
        variable: Workflow.Outputs.greeting
        text: Hello, {Trim(Workflow.Inputs.name)}!
    else:
      - kind: SetTextVariable
        id: anyone
        displayName: Greet anyone
        variable: Workflow.Outputs.greeting
        text: Hello there!

  - kind: SendActivity
    id: say_it
    displayName: Say it
    activity: "{Workflow.Outputs.greeting} Open the diagram to see the path that this run took."
