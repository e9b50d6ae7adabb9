message: night shift
expect:
  outputs:
    greeting: Hello, night shift!
  steps: [has_name, by_name, say_it]
