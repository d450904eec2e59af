// A temporary world, served by the real command and visited by the bots.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MS = 60_000;
const PASSWORD = "bots-password";
const [HEARTLAND, BOTS] = ["heartland", "heartland-bots"].map((name) => join(process.env.BIN, name));

/** Gives the first result of `probe` that is truthy. */
export async function until(what, probe) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
    const result = await probe();
    if (result) return result;
  }
  throw new Error(`waited in vain for ${what}`);
}

export class World {
  folder = mkdtempSync(join(tmpdir(), "heartland-check-"));
  data = join(this.folder, "world");
  #scenario = join(this.folder, "scenario.toml");
  #processes = [];

  /** Takes a scenario of the bots, and the name that their accounts begin with. */
  constructor(scenario, name = "Load Bot") {
    this.name = name;
    writeFileSync(this.#scenario, scenario);
    const count = execFileSync(BOTS, ["world", this.#scenario, this.data], { encoding: "utf8" }).trim();
    this.run("user", "add", name, "--count", count, "--password-stdin");
    for (const town of readdirSync(this.data, { recursive: true }).filter((it) => it.endsWith(".oar"))) {
      this.run("import", "oar", join(this.data, town), "--region", basename(town, ".oar"));
    }
  }

  configure(settings) {
    writeFileSync(join(this.data, "heartland.toml"), settings);
  }

  run(...args) {
    return execFileSync(HEARTLAND, [...args, "--data", this.data], { input: PASSWORD, encoding: "utf8", stdio: "pipe" });
  }

  /** Starts a process that `close` ends. What it writes gathers in `output`. */
  start(command, args, env = {}) {
    const child = spawn(command, args, { env: { ...process.env, TMPDIR: this.folder, ...env } });
    const running = { output: "", stop: (signal) => (child.kill(signal), ended), child };
    const ended = once(child, "close");
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (bytes) => { running.output += bytes; });
    this.#processes.push(running);
    return running;
  }

  async serve(adminPort = 0) {
    this.server = this.start(HEARTLAND, ["serve", "--data", this.data, "--port=0", `--admin-port=${adminPort}`]);
    [, this.login, this.admin] = await until("the server", () => {
      if (this.server.child.exitCode !== null) throw new Error(this.server.output);
      return this.server.output.match(/^ready login (\S+) admin (\S+)\n/m);
    });
  }

  get token() {
    return readFileSync(join(this.data, "admin.token"), "utf8").trim();
  }

  async regions() {
    return (await (await fetch(`${this.admin}status`)).json()).regions;
  }

  sendBots() {
    const args = ["run", this.#scenario, "--login-uri", this.login, "--name", this.name];
    return this.start(BOTS, args, { HEARTLAND_BOTS_PASSWORD: PASSWORD });
  }

  async close() {
    await Promise.all(this.#processes.map((running) => running.stop("SIGKILL")));
    rmSync(this.folder, { recursive: true });
  }
}
