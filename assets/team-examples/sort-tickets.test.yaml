inputs:
  tickets:
    file: tickets.csv
    text: |
      Ticket;Text
      007;I was charged twice.
      008;The app crashes on start.
replies:
  sort: [{team: billing}, {team: technical}]
expect:
  messages: ["Tickets sorted: 2."]
  files:
    sorted-tickets.xlsx:
      - {Ticket: "007", Text: I was charged twice., Team: billing}
      - {Ticket: "008", Text: The app crashes on start., Team: technical}
