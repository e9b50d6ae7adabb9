# Both of the reviewer's attempts go wrong, and the run still ends well.
message: It is important to note that the meeting has been moved to noon.
replies:
  review:
    - {timesOut: true}
    - {fails: The model is down.}
  shorten: [The meeting is now at noon.]
expect:
  messages:
    - The meeting is now at noon.
    - "**Review:** The reviewer could not be reached."
  steps: [panel, review, no_review, shorten, verdict]
