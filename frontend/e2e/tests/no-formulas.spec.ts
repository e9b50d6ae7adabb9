// Whole workflows, built with the YAML hidden and no formula typed. The first is docs/first-workflow.md.
import type { Page } from "@playwright/test";

import { Editor } from "../support/editor";
import { button, pressEnter } from "../support/screens";
import { audit, expect, test } from "../support/test";

let editor: Editor;
test.beforeEach(({ app: _, page }) => {
  test.slow();
  editor = new Editor(page);
});

async function begin(page: Page, name: string): Promise<void> {
  await page.getByRole("link", { name: "Create a workflow" }).click();
  await page.getByLabel("Workflow name").fill(name);
  await editor.dialog.getByRole("button", { name: /^Blank/ }).click();
  await button(page, "Show the YAML").click();
  await expect(editor.yaml).toHaveCount(0);
}

/** Types into a field, and inserts each `[data]` or `[data|format]`. */
async function write(label: string, words: string): Promise<void> {
  await editor.field(label).click();
  for (const [place, piece] of words.split(/[[\]]/).entries()) {
    const [data = "", format] = piece.split("|");
    if (place % 2) await editor.insert(label, data);
    else await editor.page.keyboard.insertText(piece);
    if (!format) continue;
    await button(editor.form, `Format data in ${label}`).click();
    await editor.dialog.getByLabel(format).check();
    await button(editor.dialog, "Apply").click();
    await expect(editor.field(label)).toBeFocused();
  }
}

async function add(where: string, title: string): Promise<void> {
  await button(editor.page, "Fit to view").click();
  await editor.add(where, title);
}

async function create(page: Page): Promise<void> {
  await expect(editor.form).toContainText("No problems");
  await button(page, "Create").click();
  await expect(editor.status).toHaveText("Saved");
}

test("a large refund is paid only if it is approved", async ({ app, model, page }) => {
  await begin(page, "Refunds");
  await add("at the start", "Ask an agent");
  await button(editor.form, "New agent").click();
  const agent = page.locator(".agent-form");
  await agent.getByLabel("Name", { exact: true }).fill("Refund");
  await agent.getByLabel("Instructions").fill("Find how much money the customer wants back.");
  await button(agent, "Add a field").click();
  await agent.getByLabel("Field name").fill("amount");
  await agent.getByLabel("Field type").selectOption("number");
  await agent.getByLabel("Required").uncheck();
  await button(agent, "Save").click();
  await expect(editor.field("Show to the user")).not.toBeChecked();
  await audit(page, "refund-agent");

  await add("after ask_agent", "If / else");
  await audit(page, "refund-blank");
  await editor.check("refund › amount", "is more than", "100");
  await expect(editor.field("Fail this step if the data is empty")).toBeChecked();
  await audit(page, "refund-check");
  await page.setViewportSize({ width: 390, height: 800 });
  await editor.field("Fail this step if the data is empty").scrollIntoViewIfNeeded();
  await audit(page, "refund-check-narrow");
  await page.setViewportSize({ width: 1440, height: 900 });
  await add("to Yes of if_else", "Ask for approval");
  await write("Question", "Refund [refund › amount|Dollars]?");
  await audit(page, "refund-approval");
  await add("after if_else", "Send a message");
  await write("Message", "We will refund [refund › amount|Dollars].");
  await create(page);
  await button(page, "Fit to view").click();
  await audit(page, "refund-built");

  await page.goto("/");
  await app.run("Refunds", "My kettle broke. I want my $50 back.", "completed");
  await expect(app.turn(1).reply).toHaveText("We will refund $50.00.");

  for (const [number, answer] of [[2, "Approve"], [3, "Reject"]] as const) {
    const turn = app.turn(number);
    await app.send("Refund the $5,000 for my sofa.");
    await expect(turn.question).toContainText("Refund $5,000.00?");
    await expect(turn.question.locator(".choice")).toHaveText(["Approve", "Reject"]);
    await expect(turn.question.getByRole("textbox")).toHaveCount(0);
    await expect(turn.reply).not.toContainText("We will");
    await pressEnter(button(turn.question, answer));
    await turn.expectStatus("completed");
  }
  await expect(app.turn(2).reply).toContainText("We will refund $5,000.00.");
  await expect(app.turn(3).reply).toContainText("The request was not approved.");
  await expect(app.turn(3).reply).not.toContainText("We will");

  model.replies.push('{"amount": null}');
  await app.send("Refund my sofa.");
  await app.turn(4).expectStatus("failed");
  await expect(page.getByText(/^Failed at/)).toContainText("“refund › amount” is empty, so it cannot be checked");
  await expect(page.getByText("We will refund $0")).toHaveCount(0);
  await audit(page, "refund-empty");

  await app.send("And $5,000 for the chair.");
  await app.turn(5).expectStatus("waiting");
  await app.send("no");
  await expect(page.getByRole("alert").filter({ hasText: "one of: Approve, Reject" })).toBeVisible();
  await app.turn(5).expectStatus("waiting");
  await audit(page, "refund-chat");
});

test("a request for leave is routed by its kind and its date", async ({ page }) => {
  await begin(page, "Leave");
  await add("at the start", "Ask a question");
  await write("Question", "When does it start?");
  await editor.field("Store the answer in").fill("start");
  await editor.field("Kind of answer").selectOption("A date");
  await add("after ask_question", "Ask a question");
  await write("Question", "What kind of leave, from [start]?");
  for (const kind of ["Holiday", "Sick"]) {
    await pressEnter(button(editor.form, "Add choice"));
    await expect(editor.field("Value").last()).toBeFocused();
    await page.keyboard.type(kind);
  }
  await button(editor.form, "Add a lane for each choice").click();
  await add("to Sick of Which answer?", "Send a message");
  await write("Message", "Get well soon.");
  await add("to Holiday of Which answer?", "If / else");
  await editor.check("start", "is before");
  await button(editor.form, "Compare with data").click();
  await editor.pick("today");
  await button(editor.form, "Add days").click();
  await editor.dialog.getByLabel("Add", { exact: true }).fill("10");
  await audit(page, "leave-days");
  await button(editor.dialog, "Apply").click();
  await expect(editor.card("if_else")).toContainText("If start is before today + 10 working days");
  await audit(page, "leave-check");
  await add("to Yes of if_else", "Send a message");
  await write("Message", "That is too soon.");
  await add("to No of if_else", "Send a message");
  await write("Message", "Booked from [start|With the weekday].");
  await create(page);

  for (const [start, kind, reply] of [
    ["2020-01-06", "Holiday", "That is too soon."],
    ["2099-01-05", "Holiday", "Booked from Monday 5 January 2099."],
    ["2020-01-06", "Sick", "Get well soon."],
  ] as const) {
    await button(page, "Test run").click();
    await button(editor.dialog, "Run").click();
    await editor.run.getByRole("textbox", { name: "Your answer" }).fill(start);
    await page.keyboard.press("Enter");
    await button(editor.run, kind).click();
    await expect(editor.run).toContainText(reply);
  }
  await audit(page, "leave-run");
});

test("a total is added up in a loop, from the items that are approved", async ({ page }) => {
  await begin(page, "Expenses");
  await add("at the start", "Set a variable");
  await editor.field("Variable").fill("total");
  await editor.field("Value").fill("0");
  await add("after set_variable", "For each item");
  await editor.field("Items").fill("[20, 300, 45.5]");
  await add("to Each time of for_each_item", "Ask for approval");
  await write("Question", "Pay [item|Euros]?");
  await add("after Approved?", "Set a variable");
  await editor.field("Variable").fill("total");
  await write("Value", "[total] + [item]");
  await audit(page, "expenses-sum");
  await button(editor.form, "Calculate it").click();
  await audit(page, "expenses-calculated");
  await add("after for_each_item", "Send a message");
  await write("Message", "In all: **[total|Euros]**");
  await create(page);

  await button(page, "Test run").click();
  await button(editor.dialog, "Run").click();
  for (const [amount, answer] of [["20.00", "Approve"], ["300.00", "Reject"], ["45.50", "Approve"]] as const) {
    const question = editor.run.locator(".question:visible", { hasText: `Pay €${amount}?` });
    await pressEnter(button(question, answer));
  }
  await expect(editor.run).toContainText("In all: €65.50");
  await audit(page, "expenses-run");
});

test("an approval that is dragged from a loop to a branch stops all that follows", async ({ app, baton, page }) => {
  baton.writeFile("caller.yaml", "name: Caller\nactions: [{kind: InvokeWorkflow, workflow: pay}, {kind: SendActivity, activity: Booked.}]");
  baton.writeFile("pay.yaml", `actions:
  - {kind: Foreach, id: each, source: [], actions: []}
  - kind: Parallel
    id: both
    branches:
      - {id: money, actions: [{kind: SendActivity, id: pay, activity: Paid.}]}
      - {id: note, actions: [{kind: Question, id: why, question: Any note?, variable: Local.note, allowFreeText: true}]}
`);
  await editor.open("pay");
  await button(page, "Show the YAML").click();
  await add("to Each time of each", "Ask for approval");
  await write("Question", "Pay it?");
  await expect(editor.card("stop")).toContainText("Next item");
  await expect(editor.gap("after ask_approval")).toHaveCount(0);
  await button(page, "Fit to view").click();
  await editor.drag("ask_approval", "to money of both");
  await expect(editor.card("stop")).toContainText("End the whole run");
  await editor.save();
  await editor.card("stop").click();
  await button(page, "Fit to view").click();
  await audit(page, "approval-in-branch");

  await page.goto("/");
  await app.run("Caller", "Go", "waiting");
  await pressEnter(button(app.turn(1).question, "Reject"));
  await app.turn(1).expectStatus("completed");
  await expect(app.turn(1).reply).toContainText("The request was not approved.");
  await expect(app.turn(1).reply).not.toContainText(/Paid|Booked/);
  await expect(page.getByRole("textbox", { name: "Your answer" })).toHaveCount(0);
  await audit(page, "approval-refused");
});

test("a table's row with data in it is a row, and not text", async ({ app: _, baton, page }) => {
  baton.writeFile("rows.yaml", "name: Rows\nactions: []\n");
  const editor = new Editor(page);
  await editor.open("rows");
  await editor.add("at the start", "Edit a table");
  await editor.field("Item").click();
  await page.keyboard.type('{Order: "009", Said: ');
  await editor.insert("Item", "latest message");
  await page.keyboard.type("}");
  await expect(editor.yaml).toContainText('={Order: "009", Said: System.LastMessageText}');
});
