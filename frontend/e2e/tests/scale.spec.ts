import { button } from "../support/screens";
import { expect, test } from "../support/test";

test("a run of 10,000 steps keeps the page small, and every step in reach", async ({
  app,
  page,
}) => {
  test.slow();
  await app.choose("Marathon");
  await app.send("go");
  const canvas = app.canvas();
  await expect(app.turn().root).toHaveAttribute("data-run-status", "completed", {
    timeout: 120_000,
  });
  await expect(app.turn().reply).toContainText("Line 5000");
  await expect(canvas.node("each")).toContainText("5000/5000");
  expect(await page.locator("*").count()).toBeLessThan(2000);

  await canvas.select("add");
  await canvas.root.getByLabel("Iteration", { exact: true }).fill("1234");
  await page.keyboard.press("Enter");
  await expect(canvas.variable("Local.sum")).toHaveText("1234");
  await canvas.select("long");
  await expect(canvas.variable("Local.long")).toContainText("cut");
});

test("a diagram of 2,000 actions draws only what is near", async ({ app, baton, page }) => {
  const actions = Array.from({ length: 2000 }, (_, n) => ({
    kind: "SetVariable",
    id: `s${n}`,
    variable: "Local.n",
    value: n,
  }));
  baton.writeFile("wide.yaml", JSON.stringify({ name: "Long", actions }));
  await app.openLibrary();
  await button(app.entry("Long"), "Run as job").click();
  await button(page, "Start job").click();
  await expect(app.runPage.node("s1999")).toBeInViewport({ timeout: 60_000 });
  expect(await page.locator("[data-action-id]").count()).toBeLessThan(60);
  await app.runPage.node("s1999").getByRole("button").press("Home");
  await expect(app.runPage.node("s0")).toBeInViewport();
});

test("containers nested as deep as a file may go are drawn", async ({ app, baton }) => {
  let action: object = { kind: "SendActivity", id: "core", activity: "Deep." };
  for (let depth = 0; depth < 31; depth++)
    action = { kind: "If", id: `if${depth}`, condition: true, then: [action] };
  baton.writeFile("deep.yaml", JSON.stringify({ name: "Deep", actions: [action] }));
  await app.run("Deep", "go", "completed");
  await app.canvas().expectStates({ if30: "done", core: "done" });
  await expect(app.canvas().node("core")).toBeInViewport();
});
