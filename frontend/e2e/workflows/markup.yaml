name: <script>name()</script>
description: <img src=x onerror=description()>
actions:
  - kind: SetVariable
    id: keep
    displayName: <img src=x onerror=label()>
    variable: Local.kept
    value: <script>variable()</script>
  - kind: SendActivity
    id: say
    activity: "**Bold** <script>reply()</script> [link](javascript:link())"
  - kind: Question
    id: ask
    question: <img src=x onerror=question()>
    variable: Local.answer
    choices: ["<script>choice()</script>"]
