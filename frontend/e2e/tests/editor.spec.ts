import { Editor } from "../support/editor";
import { button } from "../support/screens";
import { audit, expect, test } from "../support/test";

const WEEKLY = `# Reviewed weekly.
name: Weekly
owner: operations
actions:
  # Start from nothing.
  - kind: SetVariable
    id: reset
    variable: Local.total
    value: 0 # not blank
  - kind: If
    id: check
    condition: =Local.total > 1
    then: []
  - kind: SendActivity
    id: report
    displayName: Report
    activity: Total {Local.total}
`.replaceAll("\n", "\r\n");

let editor: Editor;
test.beforeEach(({ app: _, baton, page }) => {
  baton.writeFile("weekly.yaml", WEEKLY);
  editor = new Editor(page);
});

test("a workflow is built, run and created by mouse", async ({ baton, page }) => {
  await page.getByRole("button", { name: "Agents & Workflows" }).first().click();
  await button(page, "Create").click();
  await audit(page, "editor-library");
  await page.getByRole("link", { name: "New Workflow" }).click();
  await expect(editor.dialog.getByRole("button", { name: /expense/i })).toBeVisible();
  await audit(page, "editor-start");
  await editor.dialog.getByRole("button", { name: /^Blank/ }).click();

  await editor.add("at the start", "Ask a question");
  await editor.field("Question").fill("Which one?");
  await button(editor.form, "Add choice").click();
  await editor.add("after ask_question", "If / else");
  await editor.check("answer", "is empty");
  await editor.add("to No of if_else", "For each item");
  await editor.field("Items").fill("[1, 2, 3]");
  await editor.gap("after if_else").click();
  await expect(editor.dialog.getByText("Leave the loop")).toHaveCount(0);
  await audit(page, "editor-palette");
  await editor.dialog.getByText("Ask an agent").click();
  await editor.field("Agent").selectOption({ label: "Echo" });
  await editor.drag("ask_agent", "to Each time of for_each_item");

  await button(page, "Test run").click();
  await button(editor.dialog, "Run").click();
  await button(editor.run, "Choice 1").click();
  await expect(editor.run).toHaveAttribute("data-run-status", "completed");
  await expect(editor.node("ask_agent")).toHaveAttribute("data-state", "done");
  await expect(editor.run.getByText(/You said/)).toHaveCount(3);
  await audit(page, "editor-run");

  await button(page, "Create").click();
  await expect(page).toHaveURL("/edit/new-workflow");
  await expect(button(page, "Save")).toBeVisible();
  await expect(editor.card("ask_agent")).toHaveAttribute("aria-pressed", "true");
  expect(baton.readFile("new-workflow.yaml")).toContain("allowFreeText: false");
  expect(await editor.overlaps()).toBe(0);
});

test("a workflow is built, run and created by keyboard", async ({ baton, page }) => {
  const { keyboard } = page;
  const add = async (key: string, search: string, id: string): Promise<void> => {
    await keyboard.press(key);
    await expect(editor.dialog.getByRole("combobox")).toBeFocused();
    await keyboard.type(`${search}\n`);
    await expect(editor.card(id)).toBeFocused();
  };
  await page.goto("/edit");
  await expect(page.getByLabel("Workflow name")).toBeFocused();
  await keyboard.type("Keys\n");
  await expect(editor.gap("at the start")).toBeFocused();
  await add("Enter", "question", "ask_question");
  await keyboard.press("Enter");
  await expect(editor.field("Display name")).toBeFocused();
  await keyboard.type("Ask the name");
  await keyboard.press("Tab");
  await keyboard.type("What is your name?");
  await keyboard.press("Escape");
  await expect(editor.card("ask_question")).toBeFocused();
  await add("a", "foreach", "for_each_item");
  await keyboard.press("Enter");
  await expect(editor.field("Display name")).toBeFocused();
  await keyboard.press("Tab");
  await keyboard.type("[1, 2, 3]");
  await keyboard.press("Escape");
  await expect(editor.card("for_each_item")).toBeFocused();
  await add("i", "if", "if_else");
  await keyboard.press("Enter");
  await expect(editor.field("Display name")).toBeFocused();
  await keyboard.press("Tab");
  await keyboard.press("Enter");
  await expect(editor.dialog.getByRole("combobox")).toBeFocused();
  await keyboard.type("item\n");
  await expect(editor.field("Comparison")).toBeFocused();
  await keyboard.press("Tab");
  await keyboard.type("5");
  await expect(editor.yaml).toContainText(
    'condition: =Coalesce(Local.item, Error("“item” is empty, so it cannot be checked")) > 5',
  );
  await keyboard.press("Escape");
  await expect(editor.card("if_else")).toBeFocused();
  await add("a", "ask an agent", "ask_agent");
  await keyboard.press("Alt+ArrowUp");
  await expect(editor.yaml).toContainText(/else:\s+- kind: InvokeAzureAgent/);

  await keyboard.press("Control+Enter");
  await expect(editor.dialog.getByLabel("Message")).toBeFocused();
  await keyboard.type("Hello\n");
  await expect(editor.run.getByRole("textbox")).toBeFocused();
  await keyboard.type("Ada\n");
  await expect(editor.run).toHaveAttribute("data-run-status", "completed");
  await expect(editor.node("ask_agent")).toHaveAttribute("data-state", "done");
  await editor.save();
  expect(baton.readFile("keys.yaml")).toContain("displayName: Ask the name");
});

test("a save changes only what was edited, and one history undoes every view", async ({
  baton,
  page,
}) => {
  await editor.open("weekly");
  await editor.card("report").click();
  await editor.field("Display name").press("Home");
  await page.keyboard.type("Weekly ");
  await expect(editor.node("report")).toContainText("Weekly Report");
  await editor.save();
  expect(baton.readFile("weekly.yaml")).toBe(WEEKLY.replace("Report", "Weekly Report"));

  await editor.drag("reset", "to Yes of check");
  await expect(editor.yaml).toContainText(/then:\s+# Start from nothing.\s+- kind: SetVariable/);
  await editor.yaml.getByText("id: check").click();
  await expect(editor.card("check")).toHaveAttribute("aria-pressed", "true");
  await page.keyboard.press("End");
  await page.keyboard.type("ed: [");
  await expect(page.getByText("last diagram that could be drawn")).toBeVisible();
  await expect(editor.node("report")).toBeVisible();
  while (await button(page, "Undo").isEnabled()) await page.keyboard.press("Control+z");
  await editor.save();
  expect(baton.readFile("weekly.yaml")).toBe(WEEKLY);
});

test("fields suggest, underline and rename", async ({ page }) => {
  await editor.open("weekly");
  await editor.card("check").click();
  await (await editor.formula("Condition")).fill("=Len(");
  await page.keyboard.type("tot");
  await expect(page.locator(".code-signature")).toContainText("Len(");
  await expect(editor.form.locator(".field-problem")).toBeVisible();
  await expect(editor.node("check").locator(".node-problems")).toBeVisible();
  await expect(page.getByRole("option", { name: "Local.total" })).toBeVisible();
  await audit(page, "editor-formula");
  await page.getByRole("option", { name: "Local.total" }).click();
  await page.keyboard.type(") > 1");
  await expect(page.locator(".problems .blocking")).toHaveCount(0);

  await editor.card("reset").click();
  await editor.field("Variable").press("F2");
  await editor.dialog.getByLabel("New name").fill("sum");
  await page.keyboard.press("Enter");
  await expect(editor.yaml).toContainText(/Len\(Local.sum\).*Total \{Local.sum\}/);
  await editor.field("Variable").fill("count");
  await expect(editor.yaml).toContainText("variable: Local.count");
  await expect(editor.field("Variable")).toHaveText("count");
});

test("steps are found, copied, pasted and deleted", async ({ page }) => {
  await editor.open("weekly");
  await page.keyboard.press("Control+k");
  await editor.dialog.getByRole("combobox").fill("reset");
  await page.keyboard.press("Enter");
  await expect(editor.card("reset")).toBeFocused();
  await page.keyboard.press("Control+c");
  await page.keyboard.press("Control+v");
  await expect(editor.card("reset_2")).toBeFocused();
  await page.keyboard.press("Delete");
  await expect(editor.status).toHaveText("Saved");
});

test("a draft survives a reload, a conflict is shown, and a version is restored", async ({
  baton,
  page,
}) => {
  await editor.open("weekly");
  await editor.field("Name").fill("Mine");
  await expect(editor.status).toHaveText("Unsaved changes");
  baton.writeFile("weekly.yaml", WEEKLY.replace("Weekly", "Theirs"));
  await page.reload();
  await expect(editor.field("Name")).toHaveValue("Mine");
  await button(page, "Close").click();
  await button(editor.dialog, "Cancel").click();

  await button(page, "Save").click();
  await expect(editor.dialog.locator(".removed")).toHaveText(/name: Theirs/);
  await audit(page, "editor-conflict");
  await button(editor.dialog, "Overwrite with mine").click();
  await expect(editor.status).toHaveText("Saved");
  await button(page, "Versions").click();
  await editor.dialog.getByText("Found on disk").click();
  await expect(editor.dialog.locator(".added")).toHaveText(/name: Theirs/);
  await audit(page, "editor-versions");
  await button(editor.dialog, "Restore").click();
  await expect(editor.field("Name")).toHaveValue("Theirs");
});

test("a misspelt kind is fixed, and what a save adds is shown first", async ({ baton, page }) => {
  baton.writeFile("old.yaml", "actions:\n  - kind: SetVarible\n    variable: total\n");
  await editor.open("old");
  await button(page, "Fix").click();
  await button(page, "Save").click();
  await expect(editor.dialog.locator(".added")).toHaveText([/id: /, /variable: Local.total/]);
  await button(editor.dialog, "Save with these").click();
  await expect(editor.status).toHaveText("Saved");
  expect(baton.readFile("old.yaml")).toContain("kind: SetVariable");
});

test("a failed step leads to its field", async ({ baton, page }) => {
  await page.goto(`/runs/${await baton.startJob("doomed")}`);
  await editor.card("divide").click();
  await page.getByRole("link", { name: "Fix in the editor" }).click();
  await expect(editor.field("Value")).toBeFocused();
  await expect(editor.form.getByRole("alert")).toContainText("This step failed");
});

test("a test run stops at a breakpoint, where a formula shows its value", async ({ page }) => {
  await editor.open("weekly");
  await editor.card("check").click();
  await editor.field("Stop here in test runs").check();
  await button(page, "Test run").click();
  await button(editor.dialog, "Run").click();
  await expect(editor.run).toHaveAttribute("data-run-status", "waiting");
  await expect(editor.form.locator(".field-preview")).toContainText("false");
  await editor.field("Stop here in test runs").uncheck();
  await button(page, "Test run").click();
  await button(editor.dialog, "Run").click();
  await expect(editor.run.getByText("Total 0")).toBeVisible();
  await button(page, "Close the test run").click();
  await expect(editor.node("report")).not.toHaveAttribute("data-state");
});

test("a workflow is deleted, restored and duplicated from the list", async ({
  app,
  baton,
  page,
}) => {
  await page.getByRole("button", { name: "Agents & Workflows" }).first().click();
  const row = app.library.locator(".entry", { hasText: "Weekly" });
  await button(row, "Delete").click();
  await button(page.getByRole("dialog", { name: "Delete this workflow?" }), "Delete").click();
  await expect(row).toHaveCount(0);
  await page.getByText("Deleted files").click();
  await button(page, "Restore").click();
  await button(row, "Duplicate").click();
  await expect(editor.field("Name")).toHaveValue("Weekly copy");
  await editor.save();
  expect(baton.readFile("weekly-copy.yaml")).toBe(WEEKLY.replace("Weekly", "Weekly copy"));
});

test("a list offers the format's words in plain ones", async ({ baton, page }) => {
  await editor.open("weekly");
  await editor.add("after reset", "Convert a value");
  await editor.field("Type").selectOption({ label: "A date and time" });
  await editor.add("after reset", "Edit a table");
  await expect(editor.form).toContainText("“Add a row at the end” by default.");
  await editor.field("Operation").selectOption({ label: "Remove all rows" });
  await expect(editor.field("Operation").locator("option:checked")).toHaveText("Remove all rows");
  await audit(page, "editor-words");
  await editor.save();
  expect(baton.readFile("weekly.yaml")).toContain("valueType: DateTime");
  expect(baton.readFile("weekly.yaml")).toContain("operation: clear");
});

test("conditions, jumps and inputs are edited in forms", async ({ baton, page }) => {
  await editor.open("weekly");
  await button(editor.form, "Add input").click();
  await editor.form.getByRole("group", { name: "input 1" }).getByLabel("Name").fill("limit");
  await editor.field("Type").selectOption("number");

  await editor.add("after reset", "Choose a branch");
  await editor.check("total", "is more than", "5");
  await button(editor.form, "Add condition").click();
  await editor.field("Label").nth(1).fill("Rare");
  await button(editor.form, "Move condition 2 up").click();
  await expect(editor.field("Label").first()).toHaveValue("Rare");
  await button(editor.form, "Remove condition 2 and its steps").click();
  await expect(editor.field("Condition")).toHaveText([/Choose what to check/]);
  await editor.add("to Rare of choose_branch", "Go to a step");
  await editor.field("Go to").selectOption("report");
  await expect(page.locator(".jump-tag")).toHaveText("Report");

  await editor.add("at the start", "Call a function");
  await editor.field("Function").selectOption("current_time");
  await editor.form.getByText("More options").click();
  await editor.field("Attempts").fill("2");
  await button(editor.form, "Add a lane for errors").click();
  await expect(editor.gap("to On error of call_function")).toBeAttached();
  await editor.save();
  expect(baton.readFile("weekly.yaml")).toMatch(/limit:\s+type: number.*retry:\s+attempts: 2/s);
});

test("an MCP step lists the servers, their tools and each tool's arguments", async ({ baton, page }) => {
  await baton.restartWithMcpServers();
  await editor.open("weekly");
  await editor.add("at the start", "MCP");
  await editor.field("Server").selectOption("helper");
  await editor.field("Tool").selectOption({ label: "shout (switched off)" });
  await button(editor.form, "text").click();
  await expect(editor.yaml).toContainText(/toolName: shout\s+arguments:\s+text:/);
  await audit(page, "editor-mcp");
});

test("an export of Foundry's is drawn, and changed as YAML only", async ({ baton, page }) => {
  const workflow = "kind: workflow\n    actions:\n      - kind: SendActivity\n        id: greet\n        activity: Hello\n";
  baton.writeFile("export.yaml", `name: desk\ndefinition:\n  kind: workflow\n  workflow: |\n    ${workflow}`);
  await editor.open("export");
  await editor.card("greet").click();
  await expect(editor.form).toContainText("Change it in the YAML pane");
  await expect(editor.form.getByRole("textbox")).toHaveCount(0);
  await expect(editor.gap("after greet")).toHaveCount(0);
  await audit(page, "editor-export");
  await editor.yaml.getByText("Hello").click();
  await page.keyboard.press("End");
  await page.keyboard.type(" there");
  await editor.save();
  await expect(editor.card("greet")).toContainText("Hello there");
  expect(baton.readFile("export.yaml")).toContain("        activity: Hello there\n");
});
