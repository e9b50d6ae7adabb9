import assert from "node:assert/strict";
import { test } from "node:test";
import OpenAI from "openai";

const baseURL = `${process.env.BATON_URL}/v1`;
const client = new OpenAI({ baseURL, apiKey: process.env.BATON_KEY });
const order = { model: "workflow/order", inputs: { count: 2 } };
const turns = [
  ["Hello", "Welcome.\n\nWhich size?\n\n- small\n- large"],
  ["large", "For whom?"],
  ["Zoë", "2 large for Zoë"],
];

test("workflows are models", async () => {
  const ids = (await client.models.list()).data.map((model) => model.id);
  assert.deepEqual(ids, ["workflow/agent", "workflow/broken", "workflow/order"]);
  assert.equal((await client.models.retrieve("workflow/order")).id, "workflow/order");
});

for (const streams of [false, true]) {
  test(`chat completions answer questions, streaming: ${streams}`, async () => {
    const messages = [];
    for (const [content, expected] of turns) {
      messages.push({ role: "user", content });
      const body = { ...order, messages, user: `${streams}` };
      const { completions } = client.chat;
      const reply = await (streams ? completions.stream(body).finalChatCompletion() : completions.create(body));
      assert.equal(reply.choices[0].message.content, expected);
      messages.push(reply.choices[0].message);
    }
  });

  for (const chains of [false, true]) {
    test(`responses answer questions, streaming: ${streams}, by id: ${chains}`, async () => {
      const input = [];
      let reply;
      for (const [content, expected] of turns) {
        input.push({ role: "user", content });
        const body = { ...order, user: `${streams} ${chains}`, ...(chains ? { input: content, previous_response_id: reply?.id } : { input }) };
        reply = await (streams ? client.responses.stream(body).finalResponse() : client.responses.create(body));
        assert.equal(reply.output[0].content[0].text, expected);
        input.push(...reply.output);
      }
      assert.deepEqual(reply.baton.outputs, { order: "2 large for Zoë" });
    });
  }
}

test("a model's tokens are counted", async () => {
  const reply = await client.responses.create({ model: "workflow/agent", input: "hi" });
  assert.deepEqual([reply.output_text, reply.usage.total_tokens], ["re:hi", 5]);
});

test("a failure is an error, and the client does not run the workflow again", async () => {
  let requests = 0;
  const counting = client.withOptions({ fetch: (...all) => (requests++, fetch(...all)) });
  const body = { model: "workflow/broken", messages: [{ role: "user", content: "0" }] };
  await assert.rejects(counting.chat.completions.create(body), /did not complete/);
  await assert.rejects(counting.chat.completions.stream(body).finalContent(), /did not complete/);
  assert.equal(requests, 2);
  await assert.rejects(client.responses.create({ model: "workflow/order", input: "hi" }), /count/);
  await assert.rejects(new OpenAI({ baseURL, apiKey: "wrong" }).models.list(), OpenAI.AuthenticationError);
});
