message: sales, , support
expect:
  outputs:
    greetings: ["Hello, sales!", "Hello there!", "Hello, support!"]
