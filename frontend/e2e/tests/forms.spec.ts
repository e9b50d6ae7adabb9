// Conditions, data and choices, as somebody who types no formula meets them.
import type { Locator } from "@playwright/test";

import { Editor } from "../support/editor";
import { box, button, clickTwice, pressEnter } from "../support/screens";
import { audit, auditBothWidths, expect, test } from "../support/test";

const READER = `kind: Prompt
name: Reader
instructions: Read the request.
outputSchema:
  properties:
    amount: {type: number, required: true, description: What the customer wants back.}
    team: {type: string, enum: [billing, tech], description: Who should answer.}
    bought: {type: string}
`;

const ORDERS = `name: Orders
actions:
  - kind: InvokeAzureAgent
    id: read
    displayName: Read the request
    agent: Reader
    output: {responseObject: Local.order, autoSend: false}
  - kind: If
    id: large
    condition: Local.order.amount>100 # As Ada wrote it.
    then: []
  - kind: If
    id: odd
    condition: =Mod(Local.order.amount, 2) = 1
    then: []
  - kind: SetVariable
    id: note
    variable: Local.note
  - kind: SendActivity
    id: reply
    activity: Thank you.
`;

let editor: Editor;
test.beforeEach(async ({ app: _, baton, page }) => {
  baton.writeFile("reader.yaml", READER);
  baton.writeFile("orders.yaml", ORDERS);
  editor = new Editor(page);
  await editor.open("orders");
  await expect(page.locator(".problems")).toContainText("No problems");
});

const row = (number: number): Locator => editor.field(`check ${number}`);

async function testRun(message: string): Promise<void> {
  await button(editor.page, "Test run").click();
  await editor.dialog.getByLabel("Message").fill(message);
  await button(editor.dialog, "Run").click();
}

const needed = (field: string): string =>
  `Coalesce(Local.order.${field}, Error("“order › ${field}” is empty, so it cannot be checked"))`;

test("a condition is rows that suit their data, and any other stays a formula", async ({ page }) => {
  await editor.card("odd").click();
  await expect(editor.field("Condition")).toHaveText("=Mod(Local.order.amount, 2) = 1");
  await editor.card("large").click();
  await expect(row(1).getByLabel("Compared with")).toHaveValue("100");
  await expect(editor.status).toHaveText("Saved");

  await clickTwice(button(editor.form, "Add a check"));
  await expect(editor.form.locator(".check-row")).toHaveCount(2);
  await editor.check("order › team", "is not");
  const team = row(2).getByLabel("Compared with");
  await expect(team.getByRole("option")).toHaveText(["Choose…", "billing", "tech"]);
  await team.selectOption("tech");
  await button(editor.form, "Add a check").click();
  await editor.check("first message", "contains", '={a} "b"');
  await editor.field("Which must be true").selectOption("any");
  await expect(editor.yaml).toContainText(
    `=Local.order.amount > 100 Or ${needed("team")} <> "tech" Or "={a} ""b""" in Workflow.Inputs.input # As Ada wrote it.`,
  );
  await button(editor.form, "Add a check").click();
  await editor.check("order › bought", "is before");
  await button(row(4), "Compare with data").click();
  await editor.pick("today");
  await button(row(4), "Add days").click();
  await editor.dialog.getByLabel("Kind of day").selectOption("calendar days");
  await editor.dialog.getByLabel("Add", { exact: true }).fill("-30");
  await page.keyboard.press("Enter");
  await expect(editor.yaml).toContainText(`DateValue(${needed("bought")}) < DateAdd(Today(), -30)`);
  await audit(page, "forms-checks");

  await page.reload();
  await editor.card("large").click();
  await expect(row(3).getByLabel("Compared with")).toHaveValue('={a} "b"');
  await button(editor.form, "Remove check 1").click();
  await expect(row(1).getByLabel("Compared with")).toHaveValue("tech");
  await page.keyboard.press("Control+z");
  await expect(row(1).getByLabel("Compared with")).toHaveValue("100");
});

test("what is not filled in is no error, and does not run", async ({ page }) => {
  await editor.card("large").click();
  await row(1).getByLabel("Compared with").fill("lots");
  await expect(row(1)).toContainText("Type a number");
  await editor.add("after reply", "Send a message");
  await expect(editor.form.locator(".field-problem")).toHaveCount(0);
  await expect(editor.node("send_message").locator(".node-problems")).not.toHaveClass(/blocking/);
  await audit(page, "forms-blank");
  await button(page, "Test run").click();
  await expect(page.locator(".toast")).toContainText("the condition is not filled in yet");
  await expect(row(1).getByLabel("Compared with")).toHaveValue("");
});

test("data is inserted with a sample, formatted and previewed", async ({ page }) => {
  await editor.card("reply").click();
  await testRun("I want $5,000 back");
  await expect(editor.run).toHaveAttribute("data-run-status", "completed");
  await editor.field("Message").fill('We "pay" ');
  await button(editor.form, "Insert data in Message").click();
  await expect(editor.dialog.locator(".picker-group").nth(1)).toHaveText("From “Read the request”");
  const amount = editor.dialog.getByRole("option", { name: "order › amount" });
  await expect(amount).toHaveText(/Last run: 5000\s*Number/);
  await audit(page, "forms-data");
  await amount.click();
  await expect(editor.yaml).toContainText('We "pay" {Local.order.amount}');
  await editor.field("Message").locator(".chip").click();
  await editor.dialog.getByLabel("Euros €5,000.00").check();
  await audit(page, "forms-format");
  await button(editor.dialog, "Apply").click();
  await expect(editor.field("Message")).toBeFocused();
  await page.keyboard.type(" by ");
  await editor.insert("Message", "today");
  await button(editor.form, "Format data in Message").click();
  await editor.dialog.getByLabel("With the weekday").check();
  await editor.dialog.getByLabel("Add", { exact: true }).fill("3");
  await audit(page, "forms-date");
  await page.keyboard.press("Enter");
  await expect(editor.field("Message").locator(".chip")).toHaveText([
    "order › amount euros",
    "today + 3 working days date",
  ]);
  const preview = editor.field("Preview").locator(".prose");
  await expect(preview).toHaveText(/pay. €5,000.00 by (Mon|Tues|Wednes|Thurs|Fri)day \d+ \w+ \d{4}/);
  await audit(page, "forms-message");
  const previewed = await preview.innerText();
  await editor.save();
  await testRun("I want $5,000 back");
  await expect(editor.run).toContainText(previewed);

  // Another tab has no run of its own, and takes the last one's values.
  const other = new Editor(await page.context().newPage());
  await other.open("orders");
  await other.card("reply").click();
  await expect(other.field("Preview")).toContainText("€5,000.00");
  await other.field("Message").press("End");
  await other.page.keyboard.press("Backspace");
  await expect(other.field("Message").locator(".chip")).toHaveCount(1);
});

test("a value suggests data, and is text unless it is to be calculated", async ({ page }) => {
  await editor.card("note").click();
  await editor.field("Value").pressSequentially("amo");
  await page.getByRole("option", { name: "order › amount" }).click();
  await expect(editor.yaml).toContainText("value: =Local.order.amount");
  await page.keyboard.type(" * 2");
  await expect(editor.yaml).toContainText('value: =Concat("", Local.order.amount, " * 2")');
  await audit(page, "forms-value");
  await button(editor.form, "Calculate it").click();
  const amount = 'Coalesce(Local.order.amount, Error("“order › amount” is empty, so this cannot be calculated"))';
  await expect(editor.yaml).toContainText(`value: =${amount} * 2`);
  await expect(editor.field("Value")).toBeFocused();
  await page.keyboard.type(" + ");
  await editor.insert("Value", "order › amount");
  await expect(editor.yaml).toContainText(`value: =${amount} * 2 + ${amount}`);
  await editor.card("read").click();
  await editor.card("note").click();
  await expect(editor.field("Value").locator(".chip")).toHaveCount(2);
  await expect(editor.form).not.toContainText("Local.");
  await expect(page.locator(".cm-lint-marker")).toHaveCount(0);
  await audit(page, "forms-sum");
  const fails = editor.form.getByLabel("Fail this step if the data is empty");
  await fails.press("Space");
  await expect(editor.yaml).toContainText("value: =Local.order.amount * 2 + Local.order.amount");
  await editor.card("read").click();
  await editor.card("note").click();
  await expect(fails).not.toBeChecked();
  await fails.check();
  await expect(editor.yaml).toContainText(`value: =${amount} * 2 + ${amount}`);

  await editor.field("Value").fill("{Local.order.team} ");
  await editor.insert("Value", "today");
  await expect(editor.yaml).toContainText('value: =Concat("", Local.order.team, " ", Today())');
  await editor.field("Value").fill("{Local.order.team}");
  await expect(await editor.formula("Value")).toHaveText("=Local.order.team");
  await pressEnter(button(editor.form, "Edit Value as a formula"));
  await editor.field("Value").locator(".chip").waitFor();
  await editor.field("Value").press("F12");
  await expect(editor.card("read")).toBeFocused();
  await button(editor.form, "Rename everywhere").click();
  await page.keyboard.type("claim\n");
  await expect(editor.yaml).toContainText("value: =Local.claim.team");
});

test("a message can start with an equals sign", async ({ page }) => {
  await editor.add("at the start", "Send a message");
  await editor.field("Message").pressSequentially("=> Got ");
  await audit(page, "forms-equals");
  await pressEnter(button(editor.form, "Keep it as text"));
  await editor.insert("Message", "today");
  await page.reload();
  await editor.card("send_message").click();
  await expect(editor.field("Message")).toContainText("=> Got today");
  await expect(editor.field("Preview")).toContainText(/=> Got \d+ \w+ \d{4}/);
  await expect(editor.form.locator(".field-problem")).toHaveCount(0);
  await editor.field("Message").fill("Plain");
  await expect(editor.yaml).toContainText("activity: Plain");
});

test("a question takes only its choices, and each can have a lane", async ({ page }) => {
  await editor.add("at the start", "Ask a question");
  await editor.field("Question").fill("Which size?");
  for (const size of ["Small", "Large"]) {
    await button(editor.form, "Add choice").click();
    await expect(editor.field("Value").last()).toBeFocused();
    await page.keyboard.type(size);
    await page.locator("#click-shield").waitFor({ state: "detached" });
  }
  await expect(editor.field("Allow any answer")).not.toBeChecked();
  await expect(editor.field("Default").getByRole("option")).toHaveText(["Not set", "Small", "Large"]);
  await editor.field("Default").selectOption("Large");
  await audit(page, "forms-question");
  await clickTwice(button(editor.form, "Add a lane for each choice"));
  await audit(page, "forms-lanes");
  await editor.card("ask_question").click();
  await editor.field("Value").last().fill("Huge");
  await editor.add("to Huge of Which answer?", "Send a message");
  await editor.field("Message").fill("A huge one.");

  await testRun("$5");
  await expect(editor.run.locator(".choice")).toHaveText(["Small", "Huge"]);
  await expect(editor.run.getByRole("textbox")).toHaveCount(0);
  await editor.run.locator(".choice.suggested").click();
  await expect(editor.run).toContainText("A huge one.");
});

test("the list of steps knows people's words for them", async ({ page }) => {
  await editor.gap("at the start").click();
  const titles = editor.dialog.locator(".node-label");
  await expect(titles.first()).toHaveText("Send a message");
  await audit(page, "forms-steps");
  const found = {
    if: ["If / else", "Choose a branch"],
    ask: ["Ask a question", "Ask an agent", "Ask for approval"],
    email: ["Call an MCP tool", "Call a web service"],
    loop: ["For each item", "Go to a step"],
  };
  for (const [word, steps] of Object.entries(found)) {
    await editor.dialog.getByRole("combobox").fill(word);
    for (const [place, step] of steps.entries()) await expect(titles.nth(place)).toHaveText(step);
  }
});

test("checks and the list of data fit a narrow screen", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await editor.card("large").click();
  await button(editor.form, "Add a check").click();
  await editor.check("order › bought", "is on or before", "2025-03-01");
  for (const control of await editor.field("Condition").locator(".field, button:visible").all()) {
    const { x, width } = await box(control);
    expect(x + width).toBeLessThanOrEqual(390);
  }
  await audit(page, "forms-narrow-checks");
  await button(page, "Find a step").click();
  await page.keyboard.type("reply\n");
  await button(editor.form, "Insert data in Message").click();
  await audit(page, "forms-narrow-data");
  await editor.pick("now");
  await button(editor.form, "Format data in Message").click();
  await audit(page, "forms-narrow-format");
});

test("the fields that a run has shown can be picked, for a loop and inside it", async ({ baton, page }) => {
  baton.writeFile(
    "basket.yaml",
    `actions:
  - {kind: ParseValue, id: parse, variable: Local.basket, value: =System.LastMessageText, valueType: Any}
  - kind: Foreach
    id: each
    source: =Local.basket
    itemName: item
    actions: [{kind: SendActivity, id: tell, activity: Buy}]`,
  );
  const basket = '{"items": [{"short name": "Tea"}, {"short name": "Jam"}], "shop": {"town": "York"}}';
  await editor.open("basket");
  await testRun(basket);
  await expect(editor.run).toContainText("the loop is given a record and not a list");
  await editor.card("each").click();
  await editor.field("Items").fill("");
  await button(editor.form, "Insert data in Items").click();
  await expect(editor.dialog.getByRole("option").filter({ hasText: "basket › shop › town" })).toContainText("York");
  await auditBothWidths(page, "seen-fields");
  await editor.pick("basket › items");
  await testRun(basket);
  await expect(editor.run).toHaveAttribute("data-run-status", "completed");

  await editor.card("tell").click();
  await editor.field("Message").fill("Buy ");
  await editor.insert("Message", "item › short name");
  await testRun(basket);
  await expect(editor.run).toContainText(/Buy Tea\s*Buy Jam/);
});

test("a step that runs another workflow offers that one's inputs", async ({ baton, page }) => {
  baton.writeFile(
    "hello.yaml",
    `inputs: {name: {type: string, default: there}, town: {type: string, default: York, description: Where they live.}}
actions: [{kind: SendActivity, activity: "Hello {Workflow.Inputs.name} of {Workflow.Inputs.town}"}]`,
  );
  baton.writeFile("outer.yaml", "actions: [{kind: InvokeWorkflow, id: call, workflow: hello}]");
  await editor.open("outer");
  await editor.card("call").click();
  await expect(button(editor.form, "town")).toHaveAttribute("title", "Where they live.");
  await auditBothWidths(page, "offered-inputs");
  await clickTwice(button(editor.form, "Add input"));
  await expect(editor.field("Name")).toHaveValue("name");
  await editor.field("Value").fill("Ada");
  await pressEnter(button(editor.form, "town"));
  await expect(editor.field("Value").last()).toBeFocused();
  await expect(editor.field("Value")).toHaveCount(2);
  await page.keyboard.type("Bath");
  await testRun("");
  await expect(editor.run).toContainText("Hello Ada of Bath");
});
