// What the editor knows of a value: suggestions, cards, definitions, uses and fixes.
import type { Locator, Page } from "@playwright/test";

import { Editor } from "../support/editor";
import { box, button } from "../support/screens";
import { audit, expect, test } from "../support/test";

const READER = `kind: Prompt
name: Reader
instructions: Read the request.
outputSchema:
  properties:
    amount: {type: number, required: true, description: What the customer wants <b>back</b>.}
    team: {type: string, enum: [billing, tech], required: true, description: Who should answer.}
    reason: {type: string}
`;

const REFUND = `name: Refund
actions:
  - kind: InvokeAzureAgent
    id: read
    displayName: Read the request
    agent: Reader
    output:
      responseObject: Local.refund
  - kind: If
    id: large
    condition: =Local.refund.amount > 100
    then: []
  - kind: SendActivity
    id: reply
    activity: 😀 We will pay {Local.refund.amount}
`;

let editor: Editor;
test.beforeEach(async ({ app: _, baton, page }) => {
  baton.writeFile("reader.yaml", READER);
  baton.writeFile("refund.yaml", REFUND);
  editor = new Editor(page);
  await editor.open("refund");
  await expect(page.locator(".problems")).toContainText("No problems");
});

const suggestions = (page: Page): Locator =>
  page.getByRole("listbox", { name: "Completions" }).getByRole("option");

/** A list takes no keys in its first moments. */
async function accept(page: Page, label: string): Promise<void> {
  await expect(suggestions(page).first()).toContainText(label);
  await page.waitForTimeout(100);
  await page.keyboard.press("Enter");
}

async function pointAt(name: Locator, fromEnd: number): Promise<void> {
  const { width, height } = await box(name);
  await name.hover({ position: { x: width - fromEnd, y: height / 2 } });
}

test("a form suggests fields, and then an enum's values", async ({ page }) => {
  await editor.card("large").click();
  await (await editor.formula("Condition")).fill("=Local.refund");
  await page.keyboard.type(".");
  await expect(suggestions(page)).toHaveText([
    "amounta number",
    'team"billing" or "tech"',
    "reasontext",
  ]);
  await expect(page.locator(".cm-completionInfo")).toHaveText(
    "What the customer wants <b>back</b>.",
  );
  await audit(page, "assist-fields");
  await page.keyboard.type("te");
  await accept(page, "team");
  await page.keyboard.type(" = ");
  await expect(suggestions(page)).toHaveText(['"billing"', '"tech"']);
  await audit(page, "assist-values");
  await accept(page, "billing");
  await expect(editor.yaml).toContainText('condition: =Local.refund.team = "billing"');
});

test("the YAML pane suggests in text that does not parse", async ({ page }) => {
  await editor.yaml.click();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText('  - kind: SendActivity\n    activity: "😀 {Local.refund');
  await page.keyboard.type(".r");
  await accept(page, "reason");
  await page.keyboard.type('}"');
  await expect(editor.yaml).toContainText('"😀 {Local.refund.reason}"');
  await expect(page.locator(".problems")).toContainText("No problems");
});

test("a card names the step that writes a value, and leads to it", async ({ page }) => {
  const card = page.locator(".code-card");
  await pointAt(editor.yaml.locator(".code-variable").last(), 10);
  await expect(card).toContainText("Local.refund.amount a number");
  await expect(card).toContainText("Written by the step “Read the request” (read).");
  await audit(page, "assist-card");
  await button(card, "Go to where it is set").click();
  await expect(editor.card("read")).toHaveAttribute("aria-pressed", "true");

  await editor.card("large").click();
  await (await editor.formula("Condition")).press("Home");
  for (let count = 0; count < 9; count++) await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Control+i");
  await expect(card.getByRole("term")).toHaveText(["amount", "team", "reason"]);
  await audit(page, "assist-record");
  await page.keyboard.press("Escape");
  await expect(card).toBeHidden();
  await page.keyboard.press("F12");
  await expect(editor.card("read")).toBeFocused();
});

test("uses are listed, and reached by keyboard", async ({ page }) => {
  await editor.yaml.getByText("Local.refund", { exact: true }).click();
  await page.keyboard.press("Shift+F12");
  const uses = page.getByRole("group", { name: "3 uses of refund" }).getByRole("listitem");
  await expect(uses).toContainText(["Read the request", "If refund amount", "We will pay"]);
  await expect(uses.first().getByRole("button")).toBeFocused();
  await audit(page, "assist-uses");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expect(editor.card("reply")).toHaveAttribute("aria-pressed", "true");
  await page.keyboard.type("§");
  await expect(editor.yaml).toContainText("pay {Local.§refund.amount}");
});

test("a slip in a field's name is fixed by a key or a button", async ({ page }) => {
  await editor.card("large").click();
  await (await editor.formula("Condition")).fill("=100 < Local.refund.amout");
  await expect(editor.form.locator(".field-problem")).toContainText("has no field amout");
  await page.keyboard.press("Control+.");
  await expect(editor.field("Condition")).toHaveText("=100 < Local.refund.amount");

  await editor.card("reply").click();
  await editor.field("Message").fill("We will pay {amount}");
  await expect(editor.form.locator(".field-problem")).toContainText("sent as it is written");
  await audit(page, "assist-fix");
  await button(editor.form, "Fix").click();
  await expect(editor.yaml).toContainText("We will pay {Local.refund.amount}");
});

test("suggestions, cards and uses fit a narrow screen", async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 800 });
  const expectInside = async (shown: Locator): Promise<void> => {
    const { x, width } = await box(shown);
    expect([x >= 0, x + width <= 390]).toEqual([true, true]);
  };
  await editor.card("large").click();
  await (await editor.formula("Condition")).fill("=Local.refund");
  await page.keyboard.press("Control+i");
  await expectInside(page.locator(".code-card"));
  await audit(page, "assist-narrow-card");
  await page.keyboard.press("Shift+F12");
  await expectInside(editor.form.locator(".code-places"));
  await audit(page, "assist-narrow-uses");
  await page.keyboard.press("Escape");
  await page.keyboard.type(".");
  await expect(page.locator(".cm-completionInfo")).toBeVisible();
  await expectInside(page.locator(".cm-completionInfo"));
  await audit(page, "assist-narrow-fields");
});
