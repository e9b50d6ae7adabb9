// An OpenID provider on loopback, for the tests of single sign-on. It prints its issuer.
//
// Whoever arrives is signed in at once as the account that `PUT /next` has named, with the body
// {claims, forge}. `forge` replaces claims of the ID token, which is then signed again.

import { generateKeyPairSync, sign } from "node:crypto";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const installed = createRequire(`${process.cwd()}/`).resolve("oidc-provider");
const { Provider } = await import(pathToFileURL(installed));

const newKey = () => generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey;
const key = newKey();
let next = {};

const server = createServer();
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const issuer = `http://127.0.0.1:${server.address().port}`;

const provider = new Provider(issuer, {
  clients: [{ client_id: "baton", client_secret: "a secret/+%", redirect_uris: [process.argv[2]] }],
  jwks: { keys: [key.export({ format: "jwk" })] },
  cookies: { keys: ["test"] },
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, accountId) => ({ accountId, claims: () => next.claims }),
});

provider.use(async (context, proceed) => {
  await proceed();
  if (!next.forge || !context.body?.id_token) return;
  const { byAnotherKey, ...changes } = next.forge;
  const [header, payload] = context.body.id_token.split(".");
  const claims = { ...JSON.parse(Buffer.from(payload, "base64url")), ...changes };
  const signed = `${header}.${Buffer.from(JSON.stringify(claims)).toString("base64url")}`;
  const signature = sign("sha256", Buffer.from(signed), byAnotherKey ? newKey() : key);
  context.body.id_token = `${signed}.${signature.toString("base64url")}`;
});

async function signIn(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const accountId = next.claims.sub;
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

const serve = provider.callback();
server.on("request", async (request, response) => {
  if (request.url.startsWith("/interaction/")) return signIn(request, response);
  if (request.url !== "/next") return serve(request, response);
  next = await json(request);
  response.end();
});
console.log(issuer);
