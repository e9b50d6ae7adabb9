inputs:
  invoice: {file: invoice.txt, text: "Invoice 114 from Paper Mill Ltd. Paper 90.00. Ink 310.50. Total 400.50."}
replies:
  extract:
    - number: "114"
      supplier: Paper Mill Ltd
      lines: [{item: Paper, amount: 90}, {item: Ink, amount: 310.5}]
      total: 400.5
expect:
  messages: []
  steps: [read, extract, add_up, check, adds_up, save]
