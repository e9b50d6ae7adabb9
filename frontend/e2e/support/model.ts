import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

interface Request {
  messages: { role: string; content: string }[];
  response_format?: object;
}

/**
 * A Chat Completions server that answers "You said: " and the last message.
 * A message with HOLD in it gets the first part of that, and the rest after `release()`.
 * With CUT in it, the reply ends at its limit of tokens. To "CALL name" it answers with a call of that tool,
 * and to "EMPTY" with no text. Asked for data with an `amount`, it gives the number after a `$`.
 * It cannot read more than two messages with BULKY in them.
 */
export class ScriptedModel {
  readonly requests: Request[] = [];
  /** These are given first, whatever is asked. */
  readonly replies: string[] = [];
  /** How many requests have neither been answered nor given up. */
  open: number = 0;
  private readonly held: (() => void)[] = [];
  private readonly server = createServer((request, response) => void this.reply(request, response));

  async start(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  release() {
    for (const resume of this.held.splice(0)) resume();
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }

  private async reply(request: IncomingMessage, response: ServerResponse) {
    // A page of an earlier test may still be trying the port that its own server had.
    if (request.method !== "POST") return void response.writeHead(404).end();
    const body = (await json(request)) as Request;
    this.requests.push(body);
    this.open++;
    response.on("close", (): void => void this.open--);
    const said = body.messages.at(-1)?.content ?? "";
    const send = (chunk: object) =>
      response.write(`data: ${JSON.stringify({ model: "scripted", ...chunk })}\n\n`);

    if (body.messages.filter(({ content }): boolean => content?.includes("BULKY")).length > 2) {
      return void response.writeHead(400).end("This exceeds the context length.");
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (said.startsWith("CALL ")) {
      const call = { name: said.slice(5), arguments: '{"text": "quiet words"}' };
      const delta = { tool_calls: [{ index: 0, id: "call", function: call }] };
      send({ choices: [{ index: 0, delta, finish_reason: "tool_calls" }] });
      return void response.end();
    }
    const wantsAmount = JSON.stringify(body.response_format ?? {}).includes('"amount"');
    const amount = wantsAmount && /\$([\d,]+)/.exec(said)?.[1]?.replaceAll(",", "");
    const given = this.replies.shift() ?? (said === "EMPTY" ? "" : amount ? `{"amount": ${amount}}` : undefined);
    if (given !== undefined) {
      send({ choices: [{ index: 0, delta: { content: given }, finish_reason: "stop" }] });
      return void response.end("data: [DONE]\n\n");
    }
    send({ choices: [{ index: 0, delta: { content: "You said: " } }] });
    if (said.includes("HOLD")) await new Promise<void>((resume) => this.held.push(resume));
    const finish_reason = said.includes("CUT") ? "length" : "stop";
    send({ choices: [{ index: 0, delta: { content: said }, finish_reason }] });
    send({ choices: [], usage: { prompt_tokens: 30, completion_tokens: 12, total_tokens: 42 } });
    response.end("data: [DONE]\n\n");
  }
}
