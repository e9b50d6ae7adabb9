inputs:
  invoice: {file: invoice.txt, text: "Invoice 114 from Paper Mill Ltd. Paper 90.00. Ink 310.50. Total 450.50."}
replies:
  extract:
    - number: "114"
      supplier: Paper Mill Ltd
      lines: [{item: Paper, amount: 90}, {item: Ink, amount: 310.5}]
      total: 450.5
expect:
  messages: ["The lines come to 400.5, but the total is 450.5. Please look at the invoice."]
  files: {}
