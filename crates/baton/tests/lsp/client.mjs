// Drives `baton lsp` with the protocol client and the text model of VS Code.
// The arguments are the binary and an empty folder.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

import * as lsp from "vscode-languageserver-protocol/node";
import { TextDocument } from "vscode-languageserver-textdocument";

const [binary, root] = process.argv.slice(2);
const folder = join(root, "my flows é");
const uriOf = (name) => pathToFileURL(join(folder, name)).href;

const READER = `name: Reader
instructions: Read the request.
outputSchema:
  properties:
    amount: {type: number, required: true, description: "What is *wanted* back."}
    team: {type: string, enum: [billing, tech]}
`;
const HEAD = `actions:
  - {kind: InvokeAzureAgent, id: read, agent: Reader, output: {responseObject: Local.refund}}
`.replaceAll("\n", "\r\n");
const SLIP = `${HEAD}  - {kind: SendActivity, activity: "😀 é {Local.refund.amout}"}\r\n`;

mkdirSync(join(folder, "agents"), { recursive: true });
writeFileSync(join(folder, "agents/reader.yaml"), READER);
setTimeout(() => assert.fail("the server did not answer"), 120_000).unref();

const server = spawn(binary, ["lsp"], {
  env: { BATON_DATA_DIR: root },
  stdio: ["pipe", "pipe", "inherit"],
});
const client = lsp.createProtocolConnection(server.stdout, server.stdin);
const published = new Map();
client.onNotification(lsp.PublishDiagnosticsNotification.type, (found) =>
  published.set(found.uri, found),
);
client.listen();

/** An open file. Its methods name a place by the text that ends there. */
class File {
  constructor(uri, text) {
    this.id = { uri };
    this.document = TextDocument.create(uri, "yaml", 1, text);
    const textDocument = { uri, languageId: "yaml", version: 1, text };
    client.sendNotification(lsp.DidOpenTextDocumentNotification.type, { textDocument });
  }
  get text() {
    return this.document.getText();
  }
  set text(text) {
    const [version, contentChanges] = [this.document.version + 1, [{ text }]];
    TextDocument.update(this.document, contentChanges, version);
    const textDocument = { ...this.id, version };
    client.sendNotification(lsp.DidChangeTextDocumentNotification.type, {
      textDocument,
      contentChanges,
    });
  }
  ask({ type }, before, more = {}) {
    const position = this.document.positionAt(this.text.lastIndexOf(before) + before.length);
    return client.sendRequest(type, { textDocument: this.id, position, ...more });
  }
  apply(edits) {
    this.text = TextDocument.applyEdits(this.document, edits);
  }
  /** The server publishes what is due before it answers a request. */
  async problems() {
    await this.ask(lsp.HoverRequest, "");
    return published.get(this.id.uri)?.diagnostics;
  }
  close() {
    client.sendNotification(lsp.DidCloseTextDocumentNotification.type, { textDocument: this.id });
  }
}

const { capabilities } = await client.sendRequest(lsp.InitializeRequest.type, {
  processId: process.pid,
  rootUri: null,
  capabilities: { general: { positionEncodings: ["utf-8", "utf-16"] } },
  initializationOptions: { fraction: 0.5 },
});
assert.equal(capabilities.positionEncoding, lsp.PositionEncodingKind.UTF16);
assert.equal(capabilities.textDocumentSync.change, lsp.TextDocumentSyncKind.Full);
await client.sendNotification(lsp.InitializedNotification.type, {});

// A file that was never saved is checked against one on disk, and the fix lands after an emoji.
const flow = new File(uriOf("flow.yaml"), SLIP);
const [slip, ...others] = await flow.problems();
assert.deepEqual([flow.document.getText(slip.range), others], ["amout", []]);
assert.equal(slip.severity, lsp.DiagnosticSeverity.Warning);
const context = { diagnostics: [slip] };
const [action] = await flow.ask(lsp.CodeActionRequest, "", { range: slip.range, context });
assert.equal(action.kind, lsp.CodeActionKind.QuickFix);
flow.apply(action.edit.changes[flow.id.uri]);
assert.equal(flow.text, SLIP.replace("amout", "amount"));
assert.deepEqual(await flow.problems(), []);
assert.equal(published.get(flow.id.uri).version, 2);

const hover = await flow.ask(lsp.HoverRequest, "refund.amo");
assert.equal(flow.document.getText(hover.range), "amount");
assert.deepEqual(hover.contents, {
  kind: lsp.MarkupKind.PlainText,
  value: "Local.refund.amount: a number\nWhat is *wanted* back.\nWritten by the step “Ask Reader” (read).",
});

const [write] = await flow.ask(lsp.DefinitionRequest, "{Local.ref");
assert.deepEqual([write.range.start.line, flow.document.getText(write.range)], [1, "Local.refund"]);
const [agent] = await flow.ask(lsp.DefinitionRequest, "agent: Rea");
assert.equal(agent.uri, uriOf("agents/reader.yaml"));
for (const includeDeclaration of [true, false]) {
  const uses = await flow.ask(lsp.ReferencesRequest, "{Local.ref", {
    context: { includeDeclaration },
  });
  const names = uses.map(({ range }) => flow.document.getText(range));
  assert.deepEqual(names, includeDeclaration ? ["refund", "refund"] : ["refund"]);
}

assert.equal((await flow.ask(lsp.PrepareRenameRequest, "{Local.ref")).placeholder, "refund");
await assert.rejects(
  flow.ask(lsp.RenameRequest, "{Local.ref", { newName: "1 2" }),
  /starts with a letter/,
);
flow.apply(
  (await flow.ask(lsp.RenameRequest, "{Local.ref", { newName: "claim" })).changes[flow.id.uri],
);
assert.equal(flow.text, SLIP.replace("amout", "amount").replaceAll("refund", "claim"));

// An unsaved change to the agent shows in the workflow, until the agent is closed.
const reader = new File(uriOf("agents/reader.yaml"), READER);
reader.text = READER.replace("amount:", "total:");
assert.match((await flow.problems())[0].message, /has no field `amount`/);
reader.close();
assert.deepEqual(await flow.problems(), []);

// Half-typed YAML is reported, and still completes.
flow.text = `${HEAD}  - kind: SendActivity\r\n    activity: "😀 {Local.refund.te`;
assert.equal((await flow.problems())[0].severity, lsp.DiagnosticSeverity.Error);
const fields = await flow.ask(lsp.CompletionRequest, "refund.te");
assert.deepEqual(
  fields.map(({ label, detail, kind }) => [label, detail, kind]),
  [
    ["amount", "a number", lsp.CompletionItemKind.Field],
    ["team", '"billing" or "tech"', lsp.CompletionItemKind.Field],
  ],
);
flow.apply([fields[1].textEdit]);
flow.text += " = ";
flow.apply([(await flow.ask(lsp.CompletionRequest, " = "))[0].textEdit]);
flow.text += '} {Len(1)}"';
assert.ok(flow.text.endsWith('"😀 {Local.refund.team = \\"billing\\"} {Len(1)}"'), flow.text);
assert.deepEqual(await flow.problems(), []);
assert.equal((await flow.ask(lsp.SignatureHelpRequest, "Len(")).signatures[0].label, "Len(text)");
const letters = [...flow.text];
for (let length = 0; length < letters.length; length += 3) {
  flow.text = letters.slice(0, length).join("");
  assert.ok(Array.isArray(await flow.ask(lsp.CompletionRequest, flow.text)));
}

// Other YAML is left alone, and a buffer with no file is still checked.
assert.deepEqual(await new File(uriOf("compose.yaml"), "services: {db: {}}").problems(), []);
assert.equal(await new File(uriOf("flow.test.yaml"), "actions: 1").problems(), undefined);
assert.equal((await new File("untitled:1", "actions: [{kind: Teleport}]").problems()).length, 1);

// Bad requests get errors, and the server goes on.
const [textDocument, far] = [flow.id, { line: 2 ** 31 - 1, character: 2 ** 31 - 1 }];
const hoverAt = (position) => client.sendRequest("textDocument/hover", { textDocument, position });
await assert.rejects(client.sendRequest("textDocument/unknown", {}), {
  code: lsp.ErrorCodes.MethodNotFound,
});
await assert.rejects(hoverAt({ line: -1 }), { code: lsp.ErrorCodes.InvalidParams });
assert.equal(await hoverAt(far), null);
flow.close();
assert.deepEqual(await flow.problems(), []);

await client.sendRequest(lsp.ShutdownRequest.type);
const exit = once(server, "exit");
await client.sendNotification(lsp.ExitNotification.type);
assert.deepEqual(await exit, [0, null]);
client.dispose();
