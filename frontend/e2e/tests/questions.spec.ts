import { button } from "../support/screens";
import { audit, expect, intercept, test } from "../support/test";

test("a question shows in chat and canvas, and its answers continue one reply", async ({
  app,
  page,
}) => {
  await app.run("Survey", "go", "waiting");
  const [turn, canvas] = [app.turn(), app.canvas()];
  await expect(turn.step("Ask the size")).toContainText("awaiting input");
  await expect(turn.question.getByRole("button")).toHaveText(["Small", "Large"]);
  await expect(turn.question.getByRole("textbox")).toHaveCount(0);
  await audit(page, "question");

  await button(canvas.question, "Small").click();
  await expect(turn.question.getByRole("textbox")).toHaveValue("Oslo");
  await canvas.question.getByRole("textbox").press("Enter");
  await turn.expectStatus("completed");
  await expect(app.turns).toHaveCount(1);
  await expect(turn.reply.locator("> .prose")).toHaveText([
    "Two questions.",
    "Size s goes to Oslo.",
  ]);
  await expect(turn.reply.locator(".answered")).toHaveText([
    /Which size\?.*Small/s,
    /Which city\?.*Oslo/s,
  ]);
});

test("a half-typed answer survives a reload", async ({ app, page }) => {
  await app.run("Survey", "go", "waiting");
  await button(app.turn().question, "Small").click();
  await app.turn().question.getByRole("textbox").fill("Trond");
  await page.reload();
  await expect(app.turn().question.getByRole("textbox")).toHaveValue("Trond");
});

test("the form closes before the server has replied", async ({ app, page }) => {
  await app.run("Survey", "go", "waiting");
  await intercept(page, "**/answer", () => {});
  await button(app.turn().question, "Small").click();
  await expect(app.turn().question).toHaveCount(0);
  await expect(app.canvas().question).toHaveCount(0);
  await expect(app.messageBox).toBeFocused();
});

test("the composer answers, and a refused answer leaves the question open", async ({
  app,
  page,
}) => {
  await app.run("Survey", "go", "waiting");
  await app.send("Gigantic");
  await expect(page.getByRole("alert")).toBeVisible();
  await expect(app.messageBox).toHaveValue("Gigantic");
  await expect(app.turn().question).toContainText("Which size?");
  await app.send("Large");
  await expect(app.turn().question).toContainText("Which city?");
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("an agent's external loop asks too, while its loop counts the passes", async ({ app }) => {
  await app.run("Interview", "hello", "waiting");
  const [turn, canvas] = [app.turn(), app.canvas()];
  await expect(canvas.node("rounds")).toContainText("1/3");
  await turn.question.getByRole("textbox").fill("more");
  await button(turn.question, "Answer").click();
  await expect(turn.reply).toContainText("You said: more");
  await expect(turn.question).toBeVisible();
  await app.send("next");
  await expect(turn.question).toContainText("What now?");
  await app.send("cats");
  await expect(canvas.node("rounds")).toContainText("2/3");
  await expect(turn.step("Each round")).toContainText("2/3");
});

test("the refusal of an answer gives way when the question is answered elsewhere", async ({ app, baton, page }) => {
  baton.writeFile("count.yaml", "name: Count\nactions: [{kind: Question, question: How many?, variable: Local.count, allowFreeText: true}]");
  await app.run("Count", "Start", "waiting");
  let [address, key] = ["", ""];
  await intercept(page, "**/answer", (route) => {
    [address, key] = [route.request().url(), route.request().postDataJSON().key];
    return route.fulfill({ status: 422, json: { error: "that will not do" } });
  });
  await app.send("Many");
  await expect(page.getByText(/will not do/)).toBeVisible();
  await page.request.post(address, { data: { key, text: "3" } });
  await expect(page.getByText("“How many?” no longer waits for an answer")).toBeVisible();
  await expect(page.getByText(/will not do/)).toHaveCount(0);
  await expect(app.messageBox).toHaveValue("Many");
});
