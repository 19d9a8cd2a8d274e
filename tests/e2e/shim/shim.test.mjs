// The shim's deadlines, restarts and translation, under plain Node. test_shim.py runs this file.
import assert from "node:assert/strict"
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { test } from "node:test"
import { setTimeout as sleep } from "node:timers/promises"
import { fileURLToPath } from "node:url"

const source = readFileSync(new URL("../../../elf/hosts/opencode/plugin/index.js", import.meta.url))
const { default: plugin } = await import(`data:text/javascript;base64,${source.toString("base64")}`)
const PUPPET = [process.execPath, fileURLToPath(new URL("puppet.mjs", import.meta.url))]
const SHORT = { timeout_ms: 1000 }
const sessionID = "s1"

async function until(condition) {
  for (let tries = 0; !condition(); tries++) await sleep(20, assert(tries < 1000, `never: ${condition}`))
}

function isAlive(pid) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

/** The shim, loaded as OpenCode 1.x loads it. */
async function load(t, options = {}, { config = {}, session = {} } = {}) {
  const directory = mkdtempSync(join(tmpdir(), "elf shim "))
  const log = join(directory, "requests.jsonl")
  const toasts = []
  const client = {
    app: { log: async () => {} },
    tui: { showToast: async ({ body }) => toasts.push(body.message) },
    session: { get: async () => ({ data: {} }), ...session },
  }
  const hooks = await plugin.server({ client, directory }, { command: PUPPET, timeout_ms: 20_000, ...options })
  t.after(async () => {
    await hooks.dispose()
    rmSync(directory, { recursive: true })
  })
  await hooks.config(config)
  const sent = (event) =>
    (existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : [])
      .map((line) => JSON.parse(line))
      .filter((request) => request.event === event)
  if (!options.command) await until(() => sent("hello").length) // start-up is not under test
  return {
    directory,
    hooks,
    toasts,
    sent,
    async prompt(text, agent = "build") {
      const parts = [{ id: "prt_1", type: "text", text }]
      await hooks["chat.message"]({ sessionID }, { message: { id: "msg_1", agent, model: {} }, parts })
      return parts[1]?.text.trim()
    },
    async system() {
      const system = ["You are opencode"]
      await hooks["experimental.chat.system.transform"]({ sessionID }, { system })
      return system
    },
    async use(tool, args, result = { output: "" }) {
      await hooks["tool.execute.before"]({ sessionID, callID: "c1", tool }, { args })
      await hooks["tool.execute.after"]({ sessionID, callID: "c1", tool }, result)
      return result
    },
  }
}

test("it imports nothing but Node's own modules", () => {
  assert.doesNotMatch(`${source}`, /^import |require\(|import\((?!"node:)/m)
})

test("it keeps its own options and passes on the rest", async (t) => {
  const shim = await load(t, { directory: "sub", maxChars: 10 })
  const [{ argv }] = shim.sent("hello")
  assert.deepEqual(argv, ["serve", "--project", join(shim.directory, "sub"), "--options", '{"maxChars":10}'])
})

test("replies may come out of order", async (t) => {
  const shim = await load(t)
  assert.deepEqual(await Promise.all([shim.prompt("sleep 200"), shim.prompt("now")]), ["sleep 200", "now"])
})

test("a late answer goes with the next result, and its engine is kept", async (t) => {
  const shim = await load(t, SHORT)
  assert.equal(await shim.prompt("sleep 1100"), undefined)
  await sleep(1000)
  assert.match((await shim.use("bash", { command: "ls" })).output, /sleep 1100/)
  assert.equal(shim.sent("hello").length, 1)
})

test("a guard holds when the engine dies under the request", async (t) => {
  const shim = await load(t)
  await shim.prompt("first")
  await assert.rejects(shim.use("bash", { command: "die once" }), { message: "not that" })
  assert.equal(shim.toasts.length, 1)
})

test("a hung engine is replaced, and its rules stand meanwhile", async (t) => {
  const shim = await load(t, SHORT)
  const before = await shim.system()
  assert.deepEqual(before, ["You are opencode\n\nsystem"])
  await shim.prompt("hang")
  assert.deepEqual(await shim.system(), before)
  await until(() => !isAlive(shim.sent("hello")[0].pid))
  await shim.system()
  await until(() => shim.sent("hello").length === 2)
  assert.equal(shim.toasts.length, 1)
  assert.match(shim.toasts[0], /did not answer within 1000 ms/)
})

test("an engine that answers only some requests is replaced too", async (t) => {
  const shim = await load(t, SHORT)
  await shim.prompt("sleep 60000")
  assert.deepEqual(await shim.system(), ["You are opencode\n\nsystem"])
  await until(() => !isAlive(shim.sent("hello")[0].pid))
})

test("an engine that keeps dying is restarted ever more slowly", async (t) => {
  const shim = await load(t)
  let now = Date.now()
  t.mock.method(Date, "now", () => now)
  const startedAt = []
  for (let second = 0; second <= 150; second++, now += 1000) {
    await shim.prompt("die")
    if (shim.sent("hello").length > startedAt.length) startedAt.push(second)
  }
  assert.deepEqual(startedAt, [0, 5, 20, 80, 140])
  assert.equal(shim.toasts.length, 1)
})

test("a hung engine does not outlive the host, even behind a wrapper", async (t) => {
  const shim = await load(t, { ...SHORT, command: ["sh", "-c", '"$@"; true', "sh", ...PUPPET] })
  await until(() => shim.sent("hello").length)
  await shim.prompt("hang")
  await shim.hooks.dispose()
  await until(() => !isAlive(shim.sent("hello")[0].pid))
})

for (const [kind, command, cause] of [
  ["missing", "no-such-elf", /could not be started \(ENOENT\)/],
  ["impossible", ["el\0f"], /could not be started/],
  ["echoing", ["sh", "-c", "cat"], /another program than ELF/],
  ["complaining", ["sh", "-c", "echo 'elf: unknown command serve' >&2; exit 2"], /unknown command serve/],
])
  test(`a command that is ${kind} gives one notice and harms nothing`, async (t) => {
    const shim = await load(t, { command })
    assert.equal(await shim.prompt("hello there"), undefined)
    assert.deepEqual(await shim.system(), ["You are opencode"])
    assert.deepEqual(await shim.use("bash", { command: "ls" }), { output: "" })
    assert.match(await shim.hooks.tool.mem_save.execute({ text: "x" }, { sessionID }), /elf doctor/)
    assert.equal(shim.toasts.length, 1)
    assert.match(shim.toasts[0], cause)
  })

test("notices and errors are shown once each", async (t) => {
  const shim = await load(t)
  for (const text of ["notice", "error", "notice", "error"]) await shim.prompt(text)
  assert.deepEqual(shim.toasts, ["ELF: rules/a.yaml is broken", "ELF: prompt: no such event"])
})

test("shapes that it does not know fail no hook", async (t) => {
  const shim = await load(t)
  for (const args of [undefined, { command: 7, workdir: [] }, { filePath: {}, patchText: 1 }])
    for (const tool of ["bash", "apply_patch", "constructor"]) await shim.use(tool, args)
  assert.deepEqual(shim.toasts, [])
  await shim.hooks["chat.message"]({ sessionID }, {})
  assert.match(shim.toasts[0], /fault in the OpenCode plugin/)
})

test("a patch names every file and none of their contents", async (t) => {
  const shim = await load(t)
  const lines = ["*** Add File: a b", "+body", "*** Update File: c", "*** Move to: d", "*** Delete File: e"]
  await shim.use("apply_patch", { patchText: lines.join("\r\n") }, { output: "body" })
  const [after] = shim.sent("after_tool")
  assert.deepEqual(
    after.paths,
    ["a b", "c", "d", "e"].map((name) => join(shim.directory, name)),
  )
  assert.doesNotMatch(JSON.stringify(after), /body/)
})

test("a long output keeps its head, its tail and its private tags", async (t) => {
  const shim = await load(t)
  const filler = "x".repeat(1_000_000)
  await shim.use("bash", { command: "ls" }, { output: `head${filler}<PRIVATE>${filler}tail` })
  const [{ output }] = shim.sent("after_tool")
  assert(output.length < 201_000)
  assert.equal(output.replaceAll("x", ""), "head\n[…]<PRIVATE>\ntail")
})

test("an MCP tool's result gains a part, and its error is an error", async (t) => {
  const shim = await load(t)
  const result = await shim.use("db_query", {}, { isError: true, content: [{ type: "text", text: "refused" }] })
  assert.equal(result.content[1].text, "after_tool")
  assert.equal(shim.sent("after_tool")[0].error, "refused")
})

test("the engine is told what the current agent may not run", async (t) => {
  const permission = { bash: { "old *": "deny", "*": "ask", "ls *": "allow", "rm *": "deny", "npm *": "ask" } }
  const shim = await load(t, {}, { config: { permission, agent: { plan: { permission: "deny" } } } })
  for (const agent of ["build", "plan"]) {
    await shim.prompt("go", agent)
    await shim.use("bash", { command: "ls" })
  }
  assert.deepEqual(
    shim.sent("hello").map(({ denied }) => denied),
    [["rm *", "npm *"], ["*"]],
  )
})

test("each call brings its own agent's deny list, so overlapping calls cannot swap them", async (t) => {
  const shim = await load(t, {}, { config: { agent: { plan: { permission: { bash: { "npm *": "deny" } } } } } })
  for (const agent of ["plan", "build"])
    await shim.hooks["chat.message"]({ sessionID: agent }, { message: { agent, model: {} }, parts: [] })
  const call = (sessionID) =>
    shim.hooks["tool.execute.before"]({ sessionID, callID: "c1", tool: "bash" }, { args: { command: "npm install x" } })
  await Promise.all([call("plan"), call("build")])
  const denied = Object.fromEntries(shim.sent("before_tool").map(({ session, denied }) => [session, denied]))
  assert.deepEqual(denied, { plan: ["npm *"], build: [] })
})

test("a slow model does not hold up the compaction, and its answer still arrives", async (t) => {
  let answer
  const session = {
    create: async () => ({ data: { id: "side" } }),
    prompt: () => new Promise((done) => (answer = done)),
    delete: async () => {},
  }
  const shim = await load(t, SHORT, { session })
  const context = []
  await shim.hooks["experimental.session.compacting"]({ sessionID }, { context })
  assert.deepEqual(context, ["keep this"])
  answer({ data: { info: { role: "assistant" }, parts: [{ type: "text", text: "[]" }] } })
  await until(() => shim.sent("consolidated")[0]?.text === "[]")
})

test("what a file tool writes goes with the call, and not with its result", async (t) => {
  const shim = await load(t)
  const path = join(shim.directory, "a")
  await shim.use("write", { filePath: "a", content: "" })
  await shim.use("edit", { filePath: "a", oldString: "", newString: "body" })
  await shim.use("edit", { filePath: "a", oldString: "body", newString: "", replaceAll: true })
  await shim.use("db_query", { query: "select" })
  assert.deepEqual(
    shim.sent("before_tool").map(({ edits, input }) => edits ?? input),
    [[{ path, content: "" }], [{ path, content: "body" }], [{ path, old: "body", new: "", all: true }], { query: "select" }],
  )
  assert.doesNotMatch(JSON.stringify(shim.sent("after_tool")), /body/)
})

test("a 20 MB write is cut to a size that the engine takes, and knows to be too large", async (t) => {
  const shim = await load(t)
  const args = { filePath: "a", content: "x".repeat(20e6) }
  await shim.use("write", args)
  const [{ input, edits }] = shim.sent("before_tool")
  assert.deepEqual([args.content.length, input.content.length, edits[0].content.length], [20e6, 2e6 + 1, 2e6 + 1])
})

test("a decision that it cannot act on is a block", async (t) => {
  const shim = await load(t)
  assert.deepEqual(shim.sent("hello")[0].capabilities, ["finish"])
  for (const command of ["decide ask", "decide later"])
    await assert.rejects(shim.use("bash", { command }), { message: "may I?" })
})

test("only an answer that ended by itself is a finish, and an older engine need not know it", async (t) => {
  const prompts = []
  const shim = await load(t, {}, { session: { promptAsync: async ({ body }) => prompts.push(body) } })
  async function end(info) {
    await shim.prompt("go", "plan")
    const event = (type, properties) => shim.hooks.event({ event: { type, properties } })
    await event("message.updated", { info: { sessionID, role: "assistant", ...info } })
    await event("session.idle", { sessionID })
  }
  await end({ finish: "stop" })
  assert.deepEqual(shim.toasts, [])
  writeFileSync(join(shim.directory, "unmet"), "")
  for (const info of [{ finish: "tool-calls" }, { finish: "stop", error: {} }, { finish: "stop", summary: true }])
    await end(info)
  assert.deepEqual([prompts.length, shim.sent("finish").length, shim.sent("idle").length], [0, 1, 4])
  await end({ finish: "stop" })
  assert.deepEqual([prompts[0].agent, prompts[0].parts], ["plan", [{ type: "text", text: "go on", synthetic: true }]])
})

/** The shim, loaded as OpenCode 2 loads it, with these parts of its context. Returns its hooks. */
async function loadV2(t, parts) {
  const directory = mkdtempSync(join(tmpdir(), "elf shim "))
  const hooks = {}
  const hook = (name, run) => (hooks[name] = run)
  const unload = await plugin.setup({
    options: { command: PUPPET, timeout_ms: 20_000 },
    location: { directory },
    rpc: { register: async () => ({}) },
    session: { hook, get: async () => ({}) },
    tool: { hook, transform() {} },
    command: { transform() {} },
    agent: { get: async () => ({ data: { permissions: [] } }) },
    event: { subscribe: () => [] },
    ...parts,
  })
  t.after(() => unload().then(() => rmSync(directory, { recursive: true })))
  return hooks
}

test("a question that never reached OpenCode's permission check is a refusal", async (t) => {
  const hooks = await loadV2(t, { permission: { hook() {}, assert: async () => {} } })
  const call = { sessionID, id: "c1", tool: "shell", input: { command: "decide ask" } }
  await assert.rejects(hooks["execute.before"](call), /did not approve/)
})

test("before 2.2, the consolidation job goes to ctx.generate", async (t) => {
  const jobs = []
  const hooks = await loadV2(t, { generate: { text: async ({ prompt }) => (jobs.push(prompt), { text: "[]" }) } })
  await hooks.compaction({ sessionID, system: [], messages: [] })
  assert.deepEqual(jobs, ["distil"])
})

test("on Windows a batch file is given to cmd.exe, with every argument quoted", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "elf bin "))
  const [platform, env] = [process.platform, { ...process.env }]
  t.after(() => (Object.assign(process.env, env), rmSync(folder, { recursive: true })))
  writeFileSync(join(folder, "elf.cmd"), "")
  writeFileSync(join(folder, "cmd"), '#!/bin/sh\nprintf %s "$6" > line\n', { mode: 0o755 })
  Object.assign(process.env, { PATH: folder, ComSpec: join(folder, "cmd") })
  Object.defineProperty(process, "platform", { value: "win32" })
  const { default: onWindows } = await import(`data:text/javascript;base64,${btoa(`${source.toString("latin1")}\n`)}`)
  Object.defineProperty(process, "platform", { value: platform })
  const hooks = await onWindows.server({ client: {}, directory: folder }, { model: "a&b %PATH%" })
  await hooks.config({})
  await hooks.dispose()
  const options = '"{""model"":""a&b %%cd:~,%PATH%%cd:~,%""}"'
  assert.equal(
    readFileSync(join(folder, "line"), "utf8"),
    `""${folder}/elf.cmd" "serve" "--project" "${folder}" "--options" ${options}"`,
  )
})
