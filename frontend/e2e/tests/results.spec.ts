import { readFileSync } from "node:fs";

import type { Page } from "@playwright/test";

import { Editor } from "../support/editor";
import { button } from "../support/screens";
import type { Baton } from "../support/server";
import { audit, expect, intercept, test } from "../support/test";

const REFUND = `name: Refund
actions:
  - kind: SetVariable
    id: read
    displayName: Read the amount
    variable: Workflow.Outputs.amount
    value: =Value(Last(Split(System.LastMessageText, " ")).Value)
  - kind: If
    id: is_large
    displayName: Over 100?
    condition: =Workflow.Outputs.amount > 100
    then:
      - kind: Question
        id: approve
        displayName: Ask for approval
        question: Refund {Workflow.Outputs.amount}?
        variable: Local.approval
        choices: [Approve, Reject]
  - kind: SetVariable
    id: pay
    displayName: Pay
    variable: Workflow.Outputs.paid
    value: =Local.approval <> "Reject"
`;

const BASKET = `name: Basket
inputs:
  lines: {type: array, description: What was bought., default: [{item: Pen, price: 2}]}
  tags: {type: array, required: true}
actions:
  - {kind: SetVariable, variable: Workflow.Outputs.total, value: "=Sum(Workflow.Inputs.lines, price)"}
  - {kind: SetVariable, variable: Workflow.Outputs.tags, value: =Workflow.Inputs.tags}
  - {kind: SetVariable, variable: Workflow.Outputs.lines, value: =Workflow.Inputs.lines}
`;

async function makeRefunds(baton: Baton, page: Page): Promise<void> {
  baton.writeFile("refund.yaml", REFUND);
  await baton.startJob("tour", "Something else");
  for (const [message, text] of [
    ["Ada wants 50"],
    ["Bo wants 5000", "Approve"],
    ["=Cy wants 700", "Reject"],
    ["Di wants 800"],
    ["Ed wants plenty"],
  ]) {
    const run = `/api/runs/${await baton.startJob("refund", message)}`;
    await page.request.get(`${run}/events`);
    if (text) await page.request.post(`${run}/answer`, { data: { key: "1", text } });
  }
}

test("who approved what is read off the list, searched for and exported", async ({ app, baton, page }) => {
  await makeRefunds(baton, page);
  await page.goto("/runs");
  await expect(app.runRows).toHaveText([
    /Ed wants.*plenty.*failed/s,
    /Refund 800\?/,
    /approval\sReject.*paid\sNo/s,
    /approval\sApprove.*amount\s5000/s,
    /Ada/,
    /Something else/,
  ]);
  await audit(page, "results-all");

  await page.getByLabel("Workflow").selectOption("Refund");
  await expect(page.locator("th.runs-result")).toHaveText(["Answer approval", "Output amount", "Output paid"]);
  await expect(app.runRows.nth(3).locator(".runs-result")).toHaveText(["Approve", "5000", "Yes"]);
  await audit(page, "results-columns");
  await page.getByLabel("Reached").selectOption("Ask for approval");
  await expect(app.runRows).toHaveText([/Di/, /Cy/, /Bo/]);
  await page.getByLabel("Search").pressSequentially("rejec");
  await expect(app.runRows).toHaveText([/Cy/]);
  await expect(page.getByLabel("Search")).toBeFocused();
  await page.reload();
  await expect(app.runRows).toHaveText([/Cy/]);
  await expect(page.getByLabel("Search")).toHaveValue("rejec");

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Export CSV" }).click();
  const lines = readFileSync(await (await download).path(), "utf8").trimEnd().split("\r\n");
  expect(lines).toEqual([expect.stringContaining("Answer: approval"), expect.stringContaining(`"'=Cy wants 700"`)]);

  await page.goBack();
  await expect(page.getByLabel("Search")).toHaveValue("");
  await page.getByLabel("To", { exact: true }).fill("2020-01-01");
  await expect(page.getByText("No runs match")).toBeVisible();
  await page.getByLabel("To", { exact: true }).fill("");
  await page.getByLabel("From").fill("2020-01-01");
  await expect(page).toHaveURL(/from=2020-01-01$/);
  await expect(app.runRows).toHaveCount(3);
  await page.setViewportSize({ width: 390, height: 800 });
  await expect(button(app.runRows, "Answer")).toBeInViewport();
  await button(app.runRows, "Answer").click();
  await audit(page, "results-phone");
});

test("the diagram counts each path, and a run leads to the next in its list", async ({ app, baton, page }) => {
  await makeRefunds(baton, page);
  await page.goto("/runs?workflow=refund");
  const paths = page.getByRole("dialog", { name: "Paths taken" });
  await intercept(page, "**/run-paths?*", (route) => route.fulfill({ status: 503, json: { error: "Not now." } }), { times: 1 });
  await button(page, "Paths").click();
  await button(paths, "Try again").click();
  await expect(paths.locator(".node .path-count")).toHaveText(["5 runs", "4 runs", "3 runs", "3 runs"]);
  await expect(paths.locator(".lane-count")).toHaveText(["3", "1"]);
  await paths.locator('[data-action-id="pay"] .node-card').click();
  await audit(page, "paths");
  await button(paths, "List the 3 runs that reached it").click();
  await expect(app.runRows).toHaveText([/Cy/, /Bo/, /Ada/]);

  await app.runRows.first().getByRole("link").click();
  const outputs = page.getByRole("group", { name: "Outputs" });
  await expect(outputs.locator("dd")).toHaveText(["700", "No"]);
  await expect(button(page, "Newer run")).toBeDisabled();
  await button(page, "Older run").click();
  await expect(outputs.locator("dd")).toHaveText(["5000", "Yes"]);
  await expect(button(page, "Older run")).toBeEnabled();
  await audit(page, "run-outputs");
  await expect(button(page, "Older run")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(outputs.locator("dd")).toHaveText(["50", "Yes"]);
  await page.reload();
  await expect(button(page, "Newer run")).toBeEnabled();
  await expect(button(page, "Older run")).toBeDisabled();
});

test("a list is typed and pasted into a grid, and comes back as a table", async ({ app, baton, context, page }) => {
  baton.writeFile("basket.yaml", BASKET);
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const form = page.getByRole("dialog", { name: "Run Basket as a job" });
  const open = async (): Promise<void> => {
    await app.openLibrary();
    await button(app.entry("Basket"), "Run as job").click();
  };
  await open();
  await expect(form.getByLabel("item, row 1")).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(form.getByLabel("item, row 2")).toBeFocused();
  await page.evaluate((): Promise<void> => navigator.clipboard.writeText("Ink\t3.5\nPad\t40\nGum\t1\n"));
  await page.keyboard.press("Control+v");
  await button(form, "Remove row 3").click();
  await button(form, "Start job").click();
  await expect(form).toContainText("This is required.");
  await form.getByLabel("tags, row 1").fill("office");
  await page.keyboard.press("Enter");
  await expect(form.getByLabel("tags, row 2")).toBeFocused();
  await page.keyboard.type("007");

  await page.reload();
  await open();
  await expect(form.getByLabel("item, row 3")).toHaveValue("Gum");
  await audit(page, "list-grid");
  const tags = form.getByRole("group", { name: "tags" });
  await button(tags, "Edit as JSON").click();
  await expect(tags.getByRole("textbox")).toHaveValue('["office","007"]');
  await button(form, "Start job").click();
  const outputs = page.getByRole("group", { name: "Outputs" });
  await expect(outputs.locator("dd")).toHaveText(["6.5", "office, 007", /Pen.*Ink.*Gum/]);
  await expect(outputs.getByRole("row")).toHaveCount(4);
  await audit(page, "outputs-table");
});

test("a test run takes a list from a grid, and shows its outputs", async ({ app, baton, page }) => {
  baton.writeFile("basket.yaml", BASKET);
  const { dialog, run } = new Editor(app.page);
  await page.goto("/edit/basket");
  await button(page, "Test run").click();
  await dialog.getByLabel("price, row 1").fill("9");
  await dialog.getByLabel("tags, row 1").fill("gift");
  await audit(page, "test-run-grid");
  await button(dialog, "Run").click();
  await expect(run.getByRole("group", { name: "Outputs" }).locator("dd")).toHaveText(["9", "gift", /Pen/]);
});

test("a chat's reply has the outputs, or the reply that broke its schema", async ({ app, baton, page }) => {
  baton.writeFile("refund.yaml", REFUND);
  baton.writeFile("reader.yaml", "name: Reader\ninstructions: Read.\noutputSchema: {properties: {amount: {type: number}}}");
  baton.writeFile("strict.yaml", "name: Strict\nactions: [{kind: InvokeAzureAgent, agent: Reader, output: {autoSend: false}}]");
  await app.run("Refund", "I want 30", "completed");
  await expect(app.turn().reply.locator("dt, dd")).toHaveText(["amount", "30", "paid", "Yes"]);
  await expect(app.turn().root).not.toContainText("without sending a message");
  await app.choose("Strict");
  await app.send("about <b>forty</b>");
  await app.turn(2).expectStatus("failed");
  await expect(app.turn(2).reply.getByRole("figure")).toContainText("You said: about <b>forty</b>");
  await audit(page, "chat-outputs");
});
