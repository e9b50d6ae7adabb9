// A mail server on loopback, for the tests of mail. It prints its port, and that of its controls.
//
// `GET` there gives {mails, connections, logins}, and `PUT` {mood} sets how it behaves. It refuses
// mail for `unknown@`, puts off that for `abroad@`, and
// quotes a wrong password back. Nobody trusts its certificate.

import { createServer as createHttpServer } from "node:http";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { buffer, json } from "node:stream/consumers";

const installed = createRequire(`${process.cwd()}/`);
const { SMTPServer } = installed("smtp-server");
const PostalMime = installed("postal-mime");

const seen = { mails: [], connections: 0, logins: 0 };
let mood = "up";

const refusal = (responseCode, text) => Object.assign(new Error(text), { responseCode });

async function read(stream, { envelope }) {
  const mail = await PostalMime.parse(await buffer(stream));
  return {
    to: envelope.rcptTo.map(({ address }) => address),
    from: envelope.mailFrom.address,
    id: mail.messageId,
    subject: mail.subject,
    text: (mail.text ?? "").replaceAll("\r\n", "\n").trim(),
    headers: mail.headers.map(({ key }) => key),
    attachments: mail.attachments.map(({ filename, content }) => [filename, Buffer.from(content).toString()]),
  };
}

const smtp = new SMTPServer({
  allowInsecureAuth: true,
  disableReverseLookup: true,
  hideSMTPUTF8: true,
  onAuth({ username, password }, _, done) {
    seen.logins += 1;
    if (username === "baton" && password === process.argv[2]) return done(null, { user: username });
    done(refusal(535, `${password} is the wrong password`));
  },
  onRcptTo({ address }, _, done) {
    if (address.startsWith("abroad@")) return done(refusal(454, "relay access denied"));
    done(address.startsWith("unknown@") ? refusal(550, "no such mailbox") : undefined);
  },
  async onData(stream, session, done) {
    seen.mails.push(await read(stream, session));
    if (mood !== "stalling") done();
  },
});
smtp.on("error", () => {});

// It keeps its port while it is down, or another test might take that.
const door = createServer((socket) => {
  seen.connections += 1;
  socket.on("error", () => {});
  if (mood === "down") socket.resetAndDestroy();
  else smtp.server.emit("connection", socket);
});

const controls = createHttpServer(async (request, response) => {
  if (request.method === "PUT") ({ mood } = await json(request));
  response.end(JSON.stringify(seen));
});

for (const server of [door, controls]) {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
}
console.log(door.address().port, controls.address().port);
