import type { Page } from "@playwright/test";

import { Editor } from "../support/editor";
import { button, clickTwice, pressEnter } from "../support/screens";
import { auditBothWidths, expect, intercept, test } from "../support/test";

const sorting = (word: string) => `name: Sort a ticket
actions:
  - {kind: InvokeAzureAgent, id: read, agent: {name: CORE}}
  - {kind: SetVariable, variable: Workflow.Outputs.team, value: '=If("${word}" in System.LastMessageText, "billing", "support")'}
`;
const TICKETS = "Message,Team\nMy screen is dark,support\nThe invoice is wrong,billing\nI want a refund,billing\nA refund for order 7,billing\n";
const results = (page: Page) => page.getByRole("region", { name: "Results" });
const listed = (page: Page) => page.getByRole("navigation", { name: "Evaluations" }).getByRole("button");

test("a table's cases are run before and after a change, and compared", async ({ app, baton }) => {
  test.slow();
  const { page } = app;
  await baton.restartWith({ OPENAI_INPUT_PRICE: "2.5", OPENAI_OUTPUT_PRICE: "10" });
  baton.writeFile("sort.yaml", sorting("invoice"));
  await new Editor(page).open("sort");
  await page.getByLabel("Evaluate", { exact: true }).click();
  await pressEnter(button(page, "Add cases"));
  const setup = page.getByRole("dialog", { name: "Cases and checks" });
  const upload = (text: string) => setup.locator("[type=file]").setInputFiles({ name: "tickets.csv", mimeType: "text/csv", buffer: Buffer.from(text) });
  await upload("Question\nWhy?\n");
  await expect(setup.getByRole("alert")).toContainText("message");
  await upload(TICKETS.replace("dark", "wrong"));
  await expect(setup.locator(".case-tables li")).toHaveText(["sort.tickets.csv"]);
  await upload(TICKETS);
  await expect(setup.locator(".case-tables li")).toHaveText(["sort.tickets.2.csv"]);
  await expect(setup.getByLabel("Formula")).toHaveValue("=Outputs.team = Case.Team");
  await setup.getByLabel("Formula").fill("= = ");
  for (const [data, key] of [["Case.Team", "Home"], ["Outputs.team", "End"]] as const) {
    await pressEnter(button(setup, "Insert data"));
    await page.keyboard.type(data);
    await page.keyboard.press("Enter");
    await expect(setup.getByLabel("Formula")).toBeFocused();
    await page.keyboard.press(key);
    await page.keyboard.press("ArrowRight");
  }
  await expect(setup.getByLabel("Formula")).toHaveValue("=Outputs.team = Case.Team");
  await button(setup, "Insert data").click();
  await auditBothWidths(page, "evaluation-data");
  await page.keyboard.press("Escape");
  await auditBothWidths(page, "evaluation-setup");
  await button(setup, "Save").click();
  await expect(page.getByText("It has 4 cases.")).toBeVisible();
  await clickTwice(button(page, "Run the cases"));
  await expect(listed(page)).toHaveText([/2 of 4/]);

  baton.writeFile("sort.yaml", sorting("refund"));
  await expect.poll(async () => (await page.request.get("/api/files/sort")).text()).toContain("refund");
  await pressEnter(button(page, "Run the cases"));
  await expect(listed(page)).toHaveText([/3 of 4/, /2 of 4/]);
  await page.reload();
  await expect(page.locator(".case summary")).toHaveText([/Worse.*invoice/, /Better/, /Better/, /dark/]);
  await expect(page.locator(".finding")).toContainText("chance");
  await expect(results(page).getByRole("row", { name: /^Cost/ })).toContainText("0.00078");
  await page.locator(".case summary").first().press("Enter");
  await expect(results(page)).toContainText('Outputs.team is "support"');
  await auditBothWidths(page, "evaluation-compared");

  await new Editor(page).open("sort");
  await button(page, "Publish").click();
  await expect(page.getByRole("link", { name: "3 of 4 cases passed" })).toHaveAttribute("href", /^\/evaluations\/sort\?show=/);
  await auditBothWidths(page, "publish-evaluated");
});

test("past runs become cases, and a judge's verdict is model-labelled", async ({ app, baton, model }) => {
  const { page } = app;
  baton.writeFile("sort.yaml", sorting("invoice"));
  await app.run("Sort a ticket", "An invoice is missing", "completed");
  await page.goto("/evaluations/sort");
  await button(page, "Cases and checks").click();
  await button(page, "From past runs").click();
  await page.getByRole("checkbox", { name: "An invoice is missing" }).check();
  await auditBothWidths(page, "evaluation-past-runs");
  await button(page, "Add").click();
  await expect(page.getByLabel("Formula")).toBeVisible();
  await button(page, "Add a judge").click();
  await page.keyboard.type("polite");
  await page.getByLabel("Criterion").fill("The reply is polite.");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(baton.readFile("sort.eval.yaml")).toContain("criterion: The reply is polite.");

  model.replies.push("Thank you.", '{"reason": "It says thanks.", "passed": true}');
  await button(page, "Run the cases").click();
  await expect(listed(page)).toHaveText([/1 of 1/]);
  await page.locator(".case summary").click();
  await expect(results(page)).toContainText("Model-labelled by scripted");
  await auditBothWidths(page, "evaluation-judged");
  await pressEnter(button(page, "Run the cases"));
  await expect(listed(page)).toHaveText([/0 of 1/, /1 of 1/]);
  await expect(page.locator(".case summary")).toContainText("Error");
});

test("progress shows in a second tab, which can stop it", async ({ app, baton, context, model }) => {
  const { page } = app;
  baton.writeFile("sort.yaml", sorting("invoice"));
  baton.writeFile("sort.eval.yaml", "cases: [{message: a}, {message: HOLD}, {message: b}]\nchecks: {any: =true}\nconcurrency: 1");
  await page.goto("/evaluations/sort");
  await intercept(page, "**/api/evaluations", (route) => route.fulfill({ status: 503, json: { error: "the database is away" } }), { times: 1 });
  await button(page, "Run the cases").click();
  await expect(page.getByRole("alert")).toContainText("database is away");
  await pressEnter(button(page, "Run the cases"));
  const other = await context.newPage();
  await other.goto("/evaluations/sort");
  await expect(results(other)).toContainText("1 of 3 cases");
  await auditBothWidths(other, "evaluation-running");
  await clickTwice(button(other, "Stop"));
  await expect(listed(page)).toHaveText([/Stopped/]);
  await expect.poll(() => model.open).toBe(0);
  expect(model.requests).toHaveLength(2);
  await button(page, "Delete this evaluation").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(page.getByText("Ready to run")).toBeVisible();
});

test("a question's answer and a check of the reply need no YAML", async ({ app, baton }) => {
  const { page } = app;
  baton.writeFile("size.yaml", "actions: [{kind: Question, question: Which size?, variable: Local.size}, {kind: SendActivity, activity: =Local.size}]");
  await page.goto("/evaluations/size");
  await button(page, "Add cases").click();
  await expect(page.getByLabel("Which size?")).toBeVisible();
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("Add a check");
  await page.locator("[type=file]").setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from("message,Reply\nhi,large\n") });
  await expect(page.getByLabel("Formula")).toHaveValue("=Reply = Case.Reply");
  await page.getByLabel("Which size?").fill("large");
  await auditBothWidths(page, "evaluation-answers");
  await pressEnter(button(page, "Save"));
  await expect(page.getByText("It has 1 case.")).toBeVisible();
  await pressEnter(button(page, "Run the cases"));
  await expect(listed(page)).toHaveText([/1 of 1/]);
});

test("Escape asks before it discards a check", async ({ app: _, baton, page }) => {
  baton.writeFile("sort.yaml", sorting("invoice"));
  await page.goto("/evaluations/sort");
  const setup = page.getByRole("dialog", { name: "Cases and checks" });
  const question = page.getByRole("dialog", { name: "Close without saving?" });
  await button(page, "Add cases").click();
  await expect(setup).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(setup).toBeHidden();

  await button(page, "Add cases").click();
  await button(setup, "Add a judge").click();
  await setup.getByLabel("Criterion").fill("It is polite.");
  // Each press asks, or leaves the question.
  for (let presses = 0; presses < 5; presses++) await page.keyboard.press("Escape", { delay: 200 });
  await auditBothWidths(page, "evaluation-discard");
  await pressEnter(button(question, "Cancel"));
  await expect(setup.getByLabel("Criterion")).toHaveValue("It is polite.");
  await button(setup, "Close").click();
  await button(question, "Discard changes").click();
  await expect(setup).toBeHidden();
});

test("a check can be given a field of a variable", async ({ app: _, baton, page }) => {
  baton.writeFile("pay.yaml", "name: Pay\nactions: [{kind: SetVariable, variable: Local.refund, value: {amount: 5}}]\n");
  await page.goto("/evaluations/pay");
  await button(page, "Add cases").click();
  await button(page, "Add a formula").click();
  await button(page, "Insert data").click();
  await new Editor(page).pick("refund › amount");
  await expect(page.getByLabel("Formula")).toHaveValue("=Local.refund.amount");
});
