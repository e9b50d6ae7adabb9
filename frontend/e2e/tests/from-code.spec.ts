import { execFile } from "node:child_process";
import { promisify } from "node:util";

import { Editor } from "../support/editor";
import { becomeAdmin } from "../support/people";
import { button, clickTwice, pressEnter } from "../support/screens";
import { auditBothWidths, expect, test } from "../support/test";

const GREET = `name: Greet
inputs: {who: {default: "O'Neil $HOME"}, times: {type: integer, required: true}}
actions: [{kind: SendActivity, activity: "{System.LastMessageText}, {Workflow.Inputs.who}"}]`;

for (const signsIn of [false, true]) {
  test(`the lines work when they are pasted${signsIn ? ", with a key that is made for them" : ""}`, async ({ app, baton }) => {
    const { page } = app;
    baton.writeFile("greet.yaml", GREET);
    if (signsIn) await becomeAdmin(page);
    const editor = new Editor(page);
    await editor.open("greet");
    await pressEnter(button(page, "Use from code"));
    const lines = editor.dialog.locator(".snippet:visible");
    if (signsIn) {
      await expect(lines).toContainText("$BATON_KEY");
      await clickTwice(button(editor.dialog, "Make a key"));
      await expect(lines).not.toContainText("$BATON_KEY");
      expect(await (await page.request.get("/api/keys")).json()).toMatchObject([{ workflows: ["greet"] }]);
      await auditBothWidths(page, "from-code");
    }
    const { stdout } = await promisify(execFile)("sh", ["-c", await lines.innerText()], { env: { PATH: process.env.PATH } });
    expect(JSON.parse(stdout).choices[0].message.content).toBe("Hello, O'Neil $HOME");

    await editor.dialog.getByRole("tab", { name: "MCP" }).click();
    await expect(lines).toContainText("mcpServers");
    const { url, headers } = JSON.parse(await lines.innerText()).mcpServers.baton;
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" });
    const response = await fetch(url, { method: "POST", body, headers: { ...headers, "content-type": "application/json" } });
    expect(await response.text()).toContain('"name":"greet"');
  });
}
