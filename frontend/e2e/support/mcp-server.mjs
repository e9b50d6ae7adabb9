// An MCP server on standard input and output, with two tools.
import { createInterface } from "node:readline";

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "helper", version: "1" },
  }),
  "tools/list": () => ({
    tools: [{ name: "shout", description: "Puts text in capitals.", inputSchema: { type: "object", properties: { text: { type: "string" } } } }, { name: "whisper", description: "Says it softly.", inputSchema: { type: "object" } }],
  }),
  "tools/call": (call) => ({ content: [{ type: "text", text: call.arguments.text.toUpperCase() }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const answer = method in results ? { result: results[method](params) } : { error: { code: -32601, message: "No such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
