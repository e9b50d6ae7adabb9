import assert from "node:assert/strict";
import { test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const headers = { authorization: `Bearer ${process.env.BATON_KEY}` };
const order = { name: "order", arguments: { count: 2 } };
const accept = (answer) => ({ action: "accept", content: { answer } });

async function report(result) {
  const address = `${process.env.BATON_URL}/api/runs/${result._meta["baton/run"]}`;
  return (await fetch(address, { headers })).json();
}

// One makes a handshake and is asked within the call's stream. The other keeps no state.
for (const mode of ["legacy", "auto"]) {
  async function connect(t, results) {
    const capabilities = results ? { elicitation: { form: {} } } : {};
    const client = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation: { mode } });
    const forms = [];
    if (results) {
      client.setRequestHandler("elicitation/create", ({ params }) => (forms.push(params), results.shift()));
    }
    const address = new URL(`${process.env.BATON_URL}/mcp`);
    await client.connect(new StreamableHTTPClientTransport(address, { requestInit: { headers } }));
    t.after(() => client.close());
    return { client, forms };
  }

  test(`${mode}: a tool has its workflow's inputs, questions and outputs`, async (t) => {
    const { client, forms } = await connect(t, ["huge", "large", "Zoë"].map(accept));
    assert.equal(client.getNegotiatedProtocolVersion(), mode === "auto" ? "2026-07-28" : "2025-11-25");
    const tool = (await client.listTools()).tools.find(({ name }) => name === "order");
    assert.deepEqual([tool.description, tool.inputSchema.required], ["Takes an order.", ["count"]]);
    const result = await client.callTool(order);
    assert.deepEqual(result.structuredContent, { order: "2 large for Zoë" });
    assert.deepEqual(forms[0].requestedSchema.properties.answer.enum, ["small", "large"]);
    assert.match(forms.map(({ message }) => message).join("|"), /^Welcome.\n\nWhich size\?\|That was not accepted.*\|For whom\?$/s);
    assert.equal((await report(result)).status, "completed");
  });

  test(`${mode}: to decline cancels the run, and with no answer it waits`, async (t) => {
    for (const [results, status] of [[[{ action: "decline" }], "cancelled"], [[{ action: "cancel" }], "waiting"], [undefined, "waiting"]]) {
      const result = await (await connect(t, results)).client.callTool(order);
      assert.deepEqual([result.isError, (await report(result)).status], [true, status]);
    }
  });

  test(`${mode}: messages are progress, and failures are errors`, async (t) => {
    const { client } = await connect(t);
    const progress = [];
    const onprogress = ({ message }) => progress.push(message);
    const reply = await client.callTool({ name: "agent", arguments: { message: "hi" } }, { onprogress });
    assert.deepEqual([reply.content[0].text, progress], ["re:hi", ["re:hi"]]);
    for (const [call, words] of [[{ name: "broken", arguments: { message: "0" } }, /could not go on/], [{ name: "order" }, /count/]]) {
      const result = await client.callTool(call);
      assert.equal(result.isError, true);
      assert.match(result.content.at(-1).text, words);
    }
    await assert.rejects(client.callTool({ name: "none" }));
  });
}
