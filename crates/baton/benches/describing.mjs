// Sends twenty descriptions to a running server, and counts the drafts that check clean:
//   node crates/baton/benches/describing.mjs http://127.0.0.1:8040
// Each draft is printed, so that a reader can judge whether it does what was asked.

const BLANK = "kind: Workflow\nname: New workflow\nactions: []\n";
const GREETER = `kind: Workflow
name: Greeter
actions:
  # Keep this short.
  - kind: Question
    id: ask_name
    question: What is your name?
    variable: Local.name
  - kind: SendActivity
    id: greet
    activity: Hello, {Local.name}!
`;

const NEW = [
  "Say good morning.",
  "Ask for my name, and greet me by it.",
  "Repeat my message back to me in capital letters.",
  "Ask whether I want tea or coffee, and tell me what I chose.",
  "Have an agent summarize my message in one sentence.",
  "Translate my message into French.",
  "Ask for a number, and say whether it is more than 10.",
  "Count from 1 to 3, with a message for each number.",
  "Ask a manager to approve my holiday. Say yes if they approve, and otherwise say no.",
  "Read the amount from a refund request. Over 100, ask for approval. Then tell the customer.",
  "Sort a support ticket into billing or technical, and say which team gets it.",
  "Take a price and a quantity as inputs, and give the total as an output.",
];
const CHANGES = [
  "Say Welcome in place of Hello.",
  "Say goodbye at the end.",
  "Also ask where I live.",
  "Remove the greeting.",
  "Call the workflow Reception.",
  "Greet me only if my name is Ada.",
  "Ask for approval before the greeting.",
  "Give the name as an output.",
];

const requests = [...NEW.map((words) => [words, BLANK]), ...CHANGES.map((words) => [words, GREETER])];
const counts = {};
for (const [description, text] of requests) {
  const started = Date.now();
  const response = await fetch(`${process.argv[2]}/api/drafts`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ description, text }),
  });
  const draft = await response.json();
  const outcome = judge(draft, text);
  counts[outcome] = (counts[outcome] ?? 0) + 1;
  const seconds = Math.round((Date.now() - started) / 1000);
  console.log(`## ${description}\n${outcome}, ${draft.rounds ?? "?"} rounds, ${seconds} s`);
  console.log(draft.error ?? draft.text + draft.diagnostics.map(({ message }) => `! ${message}\n`).join(""));
}
console.log(counts);

function judge(draft, before) {
  if (draft.error) return "no draft";
  if (draft.text === before) return "unchanged";
  if (draft.diagnostics.some(({ severity }) => severity === "error")) return "errors";
  return draft.diagnostics.length > 0 ? "notes" : "clean";
}
