import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The real binary, with folders of its own. */
export class Baton {
  address = "";
  private readonly folder = mkdtempSync(join(tmpdir(), "baton-e2e-"));
  private readonly agents: string;
  private process?: ChildProcess;
  private settings: NodeJS.ProcessEnv = {};

  /** Without a model's address it is a fresh install: the bundled examples, and no model. */
  constructor(private readonly model?: string) {
    this.agents = join(this.folder, model ? "agents" : "data/agents");
    if (model) cpSync(join(import.meta.dirname, "../workflows"), this.agents, { recursive: true });
  }

  /** Starting again keeps the port and the data. */
  async start() {
    const binary = process.env.BATON_BIN;
    if (!binary) throw new Error("BATON_BIN is not set: run these with `cargo xtask e2e`");
    const port = this.address ? new URL(this.address).port : "0";
    const words = ["serve", "--port", port, "--data", join(this.folder, "data")];
    // Nothing else of the caller's environment, which may hold a real key.
    const env: NodeJS.ProcessEnv = {
      BATON_UI_DIR: process.env.BATON_UI_DIR,
      WORKFLOW_MAX_ITERATIONS: "20000",
      ...this.settings,
    };
    if (this.model) {
      words.push("--agents", this.agents);
      Object.assign(env, {
        OPENAI_BASE_URL: this.model,
        OPENAI_API_KEY: "test",
        OPENAI_MODEL: "scripted",
      });
    }
    const child = spawn(binary, words, { env });
    this.process = child;
    this.address = await new Promise((resolve, reject) => {
      let output = "";
      child.stderr.on("data", (chunk) => (output += chunk));
      child.stdout.on("data", (chunk) => {
        output += chunk;
        const found = /http:\/\/127\.0\.0\.1:\d+/.exec(String(chunk));
        if (found) resolve(found[0]);
      });
      child.on("error", reject);
      child.on("exit", () => reject(new Error(`Baton stopped:\n${output}`)));
    });
  }

  async restartWith(settings: NodeJS.ProcessEnv) {
    this.settings = settings;
    await this.kill();
    await this.start();
  }

  /** `helper` has the tool `shout`, which needs approval. `absent` cannot be started. */
  async restartWithMcpServers() {
    const args = [join(import.meta.dirname, "mcp-server.mjs")];
    const helper = { command: process.execPath, args, requireApproval: ["shout"] };
    const mcpServers = { helper, absent: { command: join(this.folder, "absent") } };
    const file = join(this.folder, "mcp.json");
    writeFileSync(file, JSON.stringify({ mcpServers }));
    await this.restartWith({ MCP_CONFIG_FILE: file });
  }

  async kill() {
    if (this.process?.kill("SIGKILL")) await once(this.process, "exit");
    this.process = undefined;
  }

  async dispose() {
    await this.kill();
    rmSync(this.folder, { recursive: true });
  }

  pathOf(name: string): string {
    return join(this.agents, name);
  }

  writeFile(name: string, text: string) {
    writeFileSync(join(this.agents, name), text);
  }

  readFile(name: string): string {
    return readFileSync(join(this.agents, name), "utf8");
  }

  removeFile(name: string) {
    rmSync(join(this.agents, name));
  }

  /** Gives the job's id. */
  async startJob(workflow: string, message = ""): Promise<string> {
    const response = await fetch(`${this.address}/api/runs`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ workflow, message }),
    });
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()).id;
  }
}
