// The editor, for somebody who never opens its YAML.
import { Editor } from "../support/editor";
import { button } from "../support/screens";
import { audit, expect, intercept, test } from "../support/test";

const SLIPPED = `name: Slipped
actions:
  - {kind: SetVariable, id: read, variable: Local.refund, value: {amount: 150}}
  - kind: If
    id: large
    condition: =Local.refund.amout > 100
    then:
      - {kind: SendActivity, id: tell, activity: "**{Local.refund.amount}** needs approval"}
`;

const ASKING = `name: Asking
actions:
  - {kind: InvokeAzureAgent, id: ask}
`;

test("the YAML stays hidden, and problems are then told by step", async ({ app: _, baton, page }) => {
  baton.writeFile("slipped.yaml", SLIPPED);
  const editor = new Editor(page);
  await editor.open("slipped");
  await button(page, "Show the YAML").click();
  await expect(editor.yaml).toHaveCount(0);
  await page.reload();
  await expect(editor.card("tell")).toContainText("‹refund amount› needs approval");
  await expect(editor.yaml).toHaveCount(0);
  await expect(page.locator(".diagram-scene")).toContainText(/Yes.*No/);

  await editor.form.getByRole("button", { name: /“refund” has no field/ }).click();
  await expect(editor.card("large")).toHaveAttribute("aria-pressed", "true");
  await editor.form.getByText("What to do").click();
  await expect(editor.form).toContainText("a field is missing");
  await audit(page, "yaml-hidden");
  await button(editor.form, "Fix").last().click();
  await expect(editor.card("large")).toContainText("If refund amount is more than 100");
  await expect(editor.form).toContainText("No problems");
  await page.setViewportSize({ width: 390, height: 800 });
  await audit(page, "yaml-hidden-narrow");
  await editor.save();

  // Only the YAML can mend this.
  baton.writeFile("slipped.yaml", "actions: [");
  await expect(editor.yaml).toBeVisible();
  await editor.yaml.fill(SLIPPED);
  await expect(editor.card("large")).toContainText("amout");
  await expect(editor.yaml).toBeVisible();
});

test("an agent is made, tried and changed from its step", async ({ app: _, baton, model, page }) => {
  baton.writeFile("asking.yaml", ASKING);
  const editor = new Editor(page);
  const [form, reply] = [page.locator(".agent-form"), page.getByRole("region", { name: "Its reply" })];
  await editor.open("asking");
  await editor.card("ask").click();
  await button(editor.form, "New agent").click();
  await form.getByLabel("Name", { exact: true }).fill("Greeter");
  await form.getByLabel("Instructions").fill("Be kind.");
  await form.getByLabel("Message").fill("Good day");
  await button(form, "Send").dblclick();
  await expect(reply).toContainText("You said: Good day");
  expect(model.requests.map(({ messages }) => messages[0]?.content)).toEqual(["Be kind."]);
  await audit(page, "agent-trial");
  await button(form, "Save").click();
  await expect(editor.card("ask")).toContainText("Ask Greeter");
  await expect(page.locator(".problems")).toContainText("No problems");

  await button(editor.form, "Edit or try this agent").click();
  await form.getByLabel("Instructions").fill("Be brief.");
  await form.getByLabel("Message").fill("Again");
  await page.keyboard.press("Enter");
  await expect(reply).toContainText("You said: Again");
  expect(model.requests.at(-1)?.messages[0]?.content).toBe("Be brief.");
  expect(baton.readFile("greeter.yaml")).toContain("Be kind.");
  await page.setViewportSize({ width: 390, height: 800 });
  await intercept(page, "**/api/test-runs", (route) => route.abort(), { times: 1 });
  await button(form, "Send").click();
  await expect(form.getByText("cannot be reached")).toBeInViewport();
  await audit(page, "agent-trial-narrow");
  await button(form, "Save").click();
  await expect(form).toBeHidden();
  expect(baton.readFile("greeter.yaml")).toContain("Be brief.");
});

const TWICE = `name: Twice
actions:
  - {kind: InvokeAzureAgent, id: first, agent: {name: Reader}}
  - {kind: InvokeAzureAgent, id: second, agent: {name: Reader}}
`;

test("an agent is renamed from its step, with or without unsaved edits", async ({ app: _, baton, page }) => {
  baton.writeFile("reader.yaml", "name: Reader\ninstructions: Read.\noutputSchema: {properties: {amount: number}}\n");
  baton.writeFile("twice.yaml", TWICE);
  const [editor, form] = [new Editor(page), page.locator(".agent-form")];
  const rename = async (name: string): Promise<void> => {
    await button(editor.form, "Edit or try this agent").click();
    await form.getByLabel("Name", { exact: true }).fill(name);
    await button(form, "Save").click();
    await expect(editor.card("second")).toContainText(`Ask ${name}`);
    await expect(editor.field("Show to the user")).toBeChecked();
    await expect(page.locator(".problems")).toContainText("No problems");
  };
  await editor.open("twice");
  await editor.card("first").click();
  await rename("Clerk");
  await expect(editor.status).toHaveText("Saved");
  expect(baton.readFile("twice.yaml")).toBe(TWICE.replaceAll("Reader", "Clerk"));

  const more = "  - {kind: SendActivity, id: done, activity: Done}\n";
  await editor.yaml.fill(TWICE.replaceAll("Reader", "Clerk") + more);
  await editor.card("first").click();
  await rename("Scribe");
  await expect(page.getByText("changed on disk")).toHaveCount(0);
  await editor.save();
  expect(baton.readFile("twice.yaml")).toBe(TWICE.replaceAll("Reader", "Scribe") + more);
});

test("the home page leads to a new workflow", async ({ app: _, page }) => {
  await page.getByRole("link", { name: "Create a workflow" }).click();
  await expect(new Editor(page).status).toHaveText("Not created yet");
});
