import { becomeAdmin } from "../support/people";
import { button } from "../support/screens";
import { auditBothWidths, expect, test } from "../support/test";

const REPLY = "name: Reply\nactions: [{kind: InvokeAzureAgent, id: write, agent: {name: CORE}}]";

test("cost shows on a run, and by day, workflow and person", async ({ app, baton }) => {
  const { page } = app;
  baton.writeFile("reply.yaml", REPLY);
  await page.goto("/costs");
  await expect(page.getByText("Nothing spent")).toBeVisible();
  await baton.startJob("reply", "hi");
  await expect(page.getByText("Some calls had no price")).toBeVisible();
  await expect(page.getByRole("heading", { name: "Tokens by day" })).toBeVisible();

  await page.goto("/healthz");
  await baton.restartWith({ OPENAI_INPUT_PRICE: "500", OPENAI_OUTPUT_PRICE: "1000" });
  await becomeAdmin(page);
  await app.run("Reply", "hi", "completed");
  await expect(app.turn().root).toContainText("cost 0.027");
  await expect(app.canvas().panel).toContainText("cost 0.027");
  await app.sidebar.getByRole("link", { name: "Costs" }).press("Enter");
  await expect(page.getByRole("row", { name: /First Admin/ })).toContainText("0.027");
  await expect(page.getByRole("row", { name: /Reply/ })).toContainText("0.027+");
  await auditBothWidths(page, "costs");
  await button(page, "Reply").click();
  await page.getByLabel("Period").selectOption("7");
  await page.reload();
  await expect(page.getByRole("heading", { name: "Costs of Reply" })).toBeVisible();
  await expect(page.locator(".chart-bars > div")).toHaveCount(7);
});
