// Publishing to a real etcd on loopback. The steps share one server.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { World, until } from "./world.js";

const SCENARIO = `
  duration_seconds = 600
  regions = [{ name = "West", location = [1000, 1000] }, { name = "East", location = [1010, 1000] }]
  groups = [{ bots = 1, region = "West", behaviours = { chat = 1 } }]`;
const LEASE_SECONDS = 4;
const PASSWORD = "etcd-root-password";

let world, etcd, url, peerUrl, brokenMember, token;

async function listen() {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

async function call(path, body = {}) {
  const headers = token ? { Authorization: token } : {};
  const reply = await fetch(`${url}/v3/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
  assert.ok(reply.ok, `${path}: ${await reply.clone().text()}`);
  return reply.json();
}

async function startEtcd(folder) {
  etcd = world.start("etcd", [
    `--data-dir=${join(world.folder, folder)}`, `--initial-cluster=default=${peerUrl}`,
    `--listen-client-urls=${url}`, `--advertise-client-urls=${url}`,
    `--listen-peer-urls=${peerUrl}`, `--initial-advertise-peer-urls=${peerUrl}`,
  ]);
  await until("etcd", () => fetch(`${url}/health`).then((reply) => reply.ok, () => false));
}

function configure(leaseSeconds, more = "") {
  const urls = JSON.stringify([brokenMember.url, url]);
  world.configure(`[etcd]\nurls = ${urls}\nprefix = "/sims"\nlease_seconds = ${leaseSeconds}\n${more}`);
}

async function stored() {
  return (await call("kv/range", { key: btoa("\0"), range_end: btoa("\0") })).kvs ?? [];
}

/** Waits until etcd holds what `/status` says, and nothing else. */
function published() {
  return until("etcd to agree with the status", async () => {
    const expected = (await world.regions()).flatMap(({ id, health, root_agents: agents }) =>
      [`/sims/${id}/Health=${health}`, `/sims/${id}/RootAgents=${agents}`]);
    const keys = await stored();
    return isDeepStrictEqual(keys.map((it) => `${atob(it.key)}=${atob(it.value)}`).sort(), expected.sort()) && keys;
  });
}

before(async () => {
  world = new World(SCENARIO);
  const spare = [await listen(), await listen()];
  brokenMember = await listen();
  [url, peerUrl] = spare.map((it) => (it.server.close(), it.url));
});

after(async () => {
  brokenMember?.server.close();
  await world?.close();
});

test("the server starts while etcd is down, and publishes once one member is up", async () => {
  configure(LEASE_SECONDS);
  await world.serve();
  await until("a warning", () => world.server.output.includes("cannot publish to etcd"));
  await startEtcd("first");
  assert.equal((await published()).length, 4);
  assert.equal(world.server.output.match(/cannot publish to etcd/g).length, 1);
});

test("the keys outlast the lease's time, and are not put again", async () => {
  const keys = await published();
  await sleep((LEASE_SECONDS + 1) * 1000);
  assert.deepEqual(await stored(), keys);
});

test("a visitor changes the keys of one region only", async () => {
  const ofEast = (keys) => keys.filter((it) => atob(it.key).includes(east.id));
  const [keys, east] = [await published(), (await world.regions()).find((it) => it.name === "East")];
  const bots = world.sendBots();
  await until("the visitor", async () => (await world.regions()).some((it) => it.root_agents === 1));
  assert.deepEqual(ofEast(await published()), ofEast(keys));
  await bots.stop("SIGKILL");
});

test("a lost lease is replaced", async () => {
  const [{ lease }] = await published();
  await call("lease/revoke", { ID: lease });
  assert.notEqual((await published())[0].lease, lease);
});

test("the keys come back when etcd restarts without its data", async () => {
  await etcd.stop("SIGKILL");
  await startEtcd("second");
  await published();
});

test("a removed region's keys go", async () => {
  world.run("region", "remove", "East");
  assert.equal((await published()).length, 2);
});

test("the keys vanish after the server is killed", async () => {
  await world.server.stop("SIGKILL");
  await until("the lease to run out", async () => (await stored()).length === 0);
});

test("it signs in, and a stop takes the keys away at once", async () => {
  await call("auth/user/add", { name: "root", password: PASSWORD });
  await call("auth/role/add", { name: "root" });
  await call("auth/user/grant", { user: "root", role: "root" });
  await call("auth/enable");
  ({ token } = await call("auth/authenticate", { name: "root", password: PASSWORD }));
  configure(600, `user = "root"\npassword = "${PASSWORD}"`);
  await world.serve();
  await published();
  assert.deepEqual(await world.server.stop("SIGTERM"), [0, null]);
  assert.deepEqual(await stored(), []);
  assert.ok(!world.server.output.includes(PASSWORD));
});
