// ELF for OpenCode 1.x and 2.x, shim 2. `elf init` writes this file and replaces it on upgrade.
//
// It decides nothing: it starts `elf serve`, passes it OpenCode's events as JSON lines, and puts
// the answers where the model reads them. It needs no package, opens no port and prints nothing.
// If the engine is missing, slow or dead, the turn goes on without it and you get a notice.

const { spawn } = await import("node:child_process")
const { existsSync } = await import("node:fs")
const { appendFile, mkdir } = await import("node:fs/promises")
const { homedir } = await import("node:os")
const { delimiter, join, resolve } = await import("node:path")
const { createInterface } = await import("node:readline")

const PROTOCOL = 1
const DEFAULT_TIMEOUT_MS = 5000
const MIN_GRACE_MS = 3000 // past a deadline, before a slow engine counts as hung
const JOB_TIMEOUT_MS = 120_000
const EXIT_TIMEOUT_MS = 2000 // OpenCode 2 gives a plugin about 3 s to clean up
const RESTART_DELAYS_MS = [0, 5000, 15_000, 60_000]
const MAX_OUTPUT_CHARS = 200_000
const MAX_WRITTEN_CHARS = 2_000_001 // just past what the engine judges, and far below what it refuses
const WINDOWS = process.platform === "win32"

// ---- What the agent and the person are offered ----

// Made by `python -m elf.runtime.tools.schemas` in ELF's own repository.
const TOOLS = {
  elf: {
    description: "The team's rules and memory. When the user states a lasting rule or asks for something to be remembered, use mode draft with kind and yaml (such as `text: ...`): a person reviews it. Use the add modes only when the user asks. Mode help explains the rest.",
    required: ["mode"],
    properties: {
      mode: {"type": "string", "enum": ["list-rules", "list-heuristics", "list-learnings", "add-rule", "add-heuristic", "add-guard", "add-rewrite", "draft", "enforce", "cues", "search", "metrics", "extract", "help"]},
      kind: {"type": "string", "enum": ["rule", "heuristic", "memory", "guard", "rewrite"]},
      yaml: {"type": "string"},
      cues: {"anyOf": [{"type": "object", "properties": {"memories/ID": {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}}}, {"type": "string"}], "description": "Each memory's id with its list of cues: an object, or JSON."},
      query: {"type": "string"},
      limit: {"type": "integer"},
      scope: {"type": "string", "enum": ["project", "global"]},
      text: {"type": "string"},
      why: {"type": "string"},
      instead: {"type": "string"},
      to: {"type": "string"},
      from: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]},
      action: {"type": "string", "enum": ["warn", "remind", "ask", "block", "suggest", "apply"]},
      pattern: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "A regex found, ignoring case, in the user's message."},
      keywords: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "A whole word or phrase in the user's message."},
      command: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "The first words of a command that would run."},
      flags: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "The command has any of these flags."},
      all_flags: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "The command has all of these flags. An item may be a list of spellings."},
      unless_flags: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "The command has none of these flags."},
      args: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "A regex found in any one of the command's arguments."},
      operands: {"type": "string", "enum": ["none", "required"], "description": "Whether arguments other than flags follow the words of `command`."},
      output: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "A regex found, ignoring case, in a tool's result."},
      paths: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "A glob, from the project root, that matches a touched file."},
      adds: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "A regex whose match occurs more often in the file after the write than before."},
      removes: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "A regex whose match occurs less often in the file after the write than before."},
      tools: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "The tool is one of these: bash, read, write, edit, patch, or a glob for the host's name."},
      input: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "NAME=REGEX, for an argument of the tool."},
      directory: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "The command runs at or under this folder of the project."},
      agent: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "A glob for the host's name of the agent, such as plan."},
      os: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "The operating system: linux, macos or windows."},
      branch: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "A glob for the branch that is checked out where the command runs."},
      changed: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "A glob for a file that differs from the branch's base. Alone, it is judged at the finish."},
      passed: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "A command whose pass on the `changed` files lifts it."},
      unless: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "An exception, as YAML: `paths: scripts/**`."},
    },
  },
  mem_search: {
    description: "Search this project's memories, rules and guards (ltm), and its past observations.",
    required: ["query"],
    properties: {
      query: {"type": "string"},
      limit: {"type": "integer"},
      source: {"type": "string", "enum": ["both", "ltm", "observation"]},
    },
  },
  mem_save: {
    description: "Privately save a fact worth knowing in later sessions.",
    required: ["text"],
    properties: {
      text: {"type": "string"},
      type: {"type": "string", "enum": ["semantic", "episodic", "procedural", "decision", "experiment"]},
      tags: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]},
      cues: {"anyOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}], "description": "Write three things that a teammate who does NOT know this note might type to a coding agent just when they need it. Mix tasks that would run into it (\"add a nightly job\") with symptoms in plain words (\"cron task ran several times\"). Three to ten words each. Prefer words that the note does not use."},
    },
  },
}

const COMMANDS = {
  elf: {
    description: "List, search or add the team's rules and memory; `enforce` drafts guards from prose rules",
    prompt: "Use the elf tool for this request, which may just name a mode, or its help mode if there is none:",
  },
  extract: {
    description: "Propose AGENTS.md entries, skills or commands from repeated work",
    prompt:
      "Call the elf tool with mode extract. From its summary, propose AGENTS.md entries, skills or " +
      "commands, each with its evidence. Write nothing until I agree. Focus, if any:",
  },
}

// ---- The engine ----

const LATE = Symbol("late")

/** What `promise` gives, or LATE after `ms`. */
function within(ms, promise) {
  let timer
  const deadline = new Promise((done) => (timer = setTimeout(done, ms, LATE)))
  return Promise.race([promise, deadline]).finally(() => clearTimeout(timer))
}

/** Start a program without a shell, unless it is a Windows batch file, which only cmd.exe can run. */
function launch(program, args, options) {
  const folders = /[\\/]/.test(program) ? [""] : (process.env.PATH ?? "").split(delimiter)
  const endings = /\.(exe|cmd|bat)$/i.test(program) ? [""] : [".exe", ".cmd", ".bat"]
  const files = folders.flatMap((folder) => endings.map((ending) => resolve(options.cwd, folder, program + ending)))
  const file = WINDOWS && files.find(existsSync)
  if (!/\.(cmd|bat)$/i.test(file)) return spawn(program, args, options)
  // Doubled quotes keep all of an argument quoted, and an empty expansion after each % stops any other.
  const quoted = (text) => `"${text.replace(/(\\*)("|$)/g, "$1$1$2$2").replaceAll("%", "%%cd:~,%")}"`
  const line = `"${[file, ...args].map(quoted).join(" ")}"`
  const shell = process.env.ComSpec ?? "cmd.exe"
  return spawn(shell, ["/d", "/e:on", "/v:off", "/s", "/c", line], { ...options, windowsVerbatimArguments: true })
}

/** One `elf serve` process. Once it has ended, every request resolves to undefined. */
class Child {
  #process
  #onEnd
  #waiting = new Map()
  #lastId = 0
  #stderr = ""
  #closed
  fault // why it ended
  useful = false // it has answered more than a greeting

  constructor([program, ...args], cwd, onEnd) {
    this.#onEnd = onEnd
    try {
      // In a group of its own, Ctrl-C does not reach it, and a wrapper script is ended with it.
      this.#process = launch(program, args, { cwd, detached: !WINDOWS, windowsHide: true })
      this.#process.on("error", (error) => this.end(`could not be started (${error.code})`))
      this.#process.on("close", (code, signal) => this.end(`stopped (${this.#cause(code, signal)})`))
      this.#closed = new Promise((done) => this.#process.on("close", done))
      this.#process.stdin.on("error", () => {}) // a broken pipe is followed by "close"
      this.#process.stderr.on("data", (data) => (this.#stderr = (this.#stderr + data).slice(-1000)))
      createInterface({ input: this.#process.stdout }).on("line", (line) => this.#receive(line))
    } catch (error) {
      this.end(`could not be started (${error.code ?? error.message})`)
    }
  }

  async send(request) {
    if (this.fault) return
    const id = ++this.#lastId
    this.#process.stdin.write(JSON.stringify({ id, ...request }) + "\n")
    return new Promise((done) => this.#waiting.set(id, done))
  }

  /** End of input tells the engine to store everything and exit. */
  async finish() {
    if (this.fault) return
    this.#process.stdin.end()
    await this.#closed
  }

  end(fault) {
    if (this.fault) return
    this.fault = fault
    const { pid, exitCode, signalCode } = this.#process ?? {}
    try {
      if (pid && exitCode === null && signalCode === null) process.kill(WINDOWS ? pid : -pid, "SIGKILL")
    } catch {} // it has just exited by itself
    this.#onEnd(this)
    for (const done of this.#waiting.values()) done()
  }

  #receive(line) {
    try {
      const reply = JSON.parse(line)
      this.#waiting.get(reply.id)?.(reply)
      this.#waiting.delete(reply.id)
    } catch {} // not a reply: a wrapper script's banner, say
  }

  #cause(code, signal) {
    // Once it has seen the session, its last words could quote it, and notices are logged.
    const lastWords = this.#lastId > 1 ? "" : this.#stderr.trim().split("\n").at(-1).slice(0, 200)
    return lastWords || signal || `exit code ${code}`
  }
}

/** Keeps one Child alive, and gives each request a deadline. */
class Engine {
  #command
  #args
  #directory
  #hello
  #notify
  #child
  #greeted
  #asked = new Set()
  #failures = 0 // children in a row that ended without being of use
  #restartAt = 0
  #complained = false
  #closed = false

  constructor({ host, capabilities, directory: opened, options, notify }) {
    const { command, directory, timeout_ms, timeoutMs, ...settings } = options ?? {}
    const timeout = Number(timeout_ms ?? timeoutMs)
    const project = resolve(opened, String(directory ?? ""))
    this.timeout = timeout > 0 ? Math.min(timeout, 2 ** 31 - 1) : DEFAULT_TIMEOUT_MS
    this.#command = command?.length ? [command].flat().map(String) : ["elf"]
    this.#args = ["serve", "--project", project, "--options", JSON.stringify(settings)]
    this.#directory = opened
    this.#hello = { event: "hello", protocol: PROTOCOL, host, capabilities, denied: [] }
    this.#notify = notify
  }

  /** Start a child if none runs and one is due. Never waits. */
  start() {
    if (this.#closed || (this.#child && !this.#child.fault) || Date.now() < this.#restartAt) return
    this.#child = new Child([...this.#command, ...this.#args], this.#directory, (ended) => {
      this.#failures = ended.useful ? 0 : Math.min(this.#failures + 1, RESTART_DELAYS_MS.length - 1)
      this.#restartAt = Date.now() + RESTART_DELAYS_MS[this.#failures]
    })
    this.#greeted = this.#greet(this.#child)
  }

  /** Name the commands that must not be rewritten, for an engine too old to read them from each call. */
  deny(patterns) {
    if (JSON.stringify(patterns) === JSON.stringify(this.#hello.denied)) return
    this.#hello.denied = patterns
    if (this.#child) this.#greeted = this.#greet(this.#child)
  }

  /** The reply, or {} when none came in time. One that comes later goes to `onLate`. */
  async ask(request, onLate) {
    const exchange = this.#exchange(request, Date.now() + this.timeout)
    this.#asked.add(exchange)
    exchange.then(() => this.#asked.delete(exchange))
    const reply = await within(this.timeout, exchange)
    if (reply !== LATE) return reply
    const fault = `did not answer within ${this.timeout} ms`
    this.#complain(fault)
    const grace = within(Math.max(this.timeout, MIN_GRACE_MS), exchange)
    grace.then((late) => (late === LATE ? this.#child.end(fault) : onLate?.(late)))
    return {}
  }

  async close() {
    this.#closed = true
    await within(
      EXIT_TIMEOUT_MS,
      Promise.all(this.#asked).then(() => this.#child?.finish()),
    )
    this.#child?.end("was closed")
  }

  async #greet(child) {
    const reply = await child.send(this.#hello)
    if (reply?.protocol && reply.version) this.#show(reply.notices)
    else if (reply) child.end(reply.error ? `failed (${reply.error})` : "is another program than ELF")
  }

  async #exchange(request, deadline) {
    // A second try keeps a guard up when the child dies under a request. A tool might act twice.
    for (let tries = request.event === "agent_tool" ? 1 : 2; tries && Date.now() < deadline; tries--) {
      this.start()
      if (this.#closed) break
      const child = this.#child
      await this.#greeted
      const reply = await child.send(request)
      if (reply) {
        child.useful = true
        this.#complained = false
        const fault = request.event !== "finish" && reply.error // an older engine does not know that event
        this.#show(reply.notices?.length || !fault ? reply.notices : `${request.event}: ${fault}`)
        return reply
      }
      this.#complain(child.fault)
    }
    return {}
  }

  #show(notices) {
    for (const notice of [notices ?? []].flat()) this.#notify(String(notice))
  }

  #complain(fault) {
    if (this.#complained || this.#closed) return
    this.#complained = true
    this.#notify(
      `\`${this.#command.join(" ")}\` ${fault}. Rules, memory and guards are off until it answers. ` +
        "Run `elf doctor`; the package that provides it is elf-rules.",
    )
  }
}

// ---- OpenCode's shapes, in the engine's words ----

const TOOL_NAMES = new Map([
  ["shell", "bash"],
  ["apply_patch", "patch"],
])
const WRITING_TOOLS = ["write", "edit", "patch"]
const NO_OUTPUT = "(no output)"
const PATCHED_FILE = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$/gm

const isText = (value) => typeof value === "string" && value !== ""
const textPart = (text) => ({ type: "text", text })
const textOf = (parts) => parts.flatMap((part) => (part.type === "text" && !part.synthetic ? part.text : [])).join("\n")

/** The tool, command, folder and files of a call. Arguments are not validated yet. */
function describe(name, args, locate) {
  const tool = TOOL_NAMES.get(name) ?? name
  const { command, workdir, patchText, filePath, path } = args ?? {}
  const cwd = locate(isText(workdir) ? workdir : ".")
  if (tool === "bash") return { tool, cwd, command: isText(command) ? command : "" }
  const patched = isText(patchText) ? [...patchText.matchAll(PATCHED_FILE)].map((match) => match[1].trim()) : []
  return { tool, cwd, paths: [filePath, path, ...patched].filter(isText).map(locate) }
}

/** A call's arguments, and what a file tool is about to write. That goes only with `before_tool`. */
function contents({ tool, paths: [path] = [] }, args) {
  if (!WRITING_TOOLS.includes(tool)) return { input: args }
  const cut = (value) => (isText(value) ? value.slice(0, MAX_WRITTEN_CHARS) : value)
  const input = Object.fromEntries(Object.entries(args ?? {}).map(([name, value]) => [name, cut(value)]))
  if (isText(input.patchText)) return { input, patch: args.patchText }
  const { content, oldString: old = "", newString, replaceAll } = input
  const text = tool === "write" ? content : newString
  if (!path || typeof text !== "string" || typeof old !== "string") return { input }
  const edit = tool === "write" || !old ? { content: text } : { old, new: text, all: replaceAll === true }
  return { input, edits: [{ path, ...edit }] }
}

/** The head and tail of a long text. Private tags stay, so what they hide is still hidden. */
function shorten(text) {
  if (!text || text.length <= MAX_OUTPUT_CHARS) return text
  const half = MAX_OUTPUT_CHARS / 2
  const tags = text.slice(half, -half).match(/<\/?private>/gi) ?? []
  return `${text.slice(0, half)}\n[…]${tags.join("")}\n${text.slice(-half)}`
}

/**
 * Patterns of the commands that OpenCode would refuse or single out for a question. It judges
 * only the rewritten command, so a rewrite would slip past them. The last matching rule wins.
 */
function restricted(rules) {
  const catchAll = rules.findLastIndex(({ resource }) => resource === "*")
  return rules
    .slice(Math.max(catchAll, 0))
    .filter(({ resource, effect }) => effect === "deny" || (effect === "ask" && resource !== "*"))
    .map(({ resource }) => resource)
}

/**
 * What both majors share. `host` has name, capabilities, directory, options, locate(path),
 * parentOf(id), show(message) and, if it can ask the person, confirm(id, question).
 */
class Bridge {
  #host
  #shown = new Set()
  #sessions = new Map()
  #calls = new Map()

  constructor(host) {
    this.#host = host
    this.engine = new Engine({ ...host, host: host.name, notify: (message) => this.notify(message) })
  }

  async notify(message) {
    if (this.#shown.has(message)) return
    this.#shown.add(message)
    try {
      await this.#host.show(`ELF: ${message.replace(/^ELF /, "")}`)
    } catch {} // there is nowhere left to say it
  }

  /** A hook that cannot fail the turn. */
  safely(hook) {
    return async (...args) => {
      try {
        return await hook(...args)
      } catch (error) {
        this.notify(`a fault in the OpenCode plugin: ${error?.message}. Run \`elf init\` to update it.`)
      }
    }
  }

  /** A hook that throws only the reason that `judge` returns, which is how a call is blocked. */
  blocking(judge) {
    return async (...args) => {
      const reason = await this.safely(judge)(...args)
      if (reason) throw new Error(reason)
    }
  }

  session(id) {
    if (!this.#sessions.has(id)) {
      const lookup = within(this.engine.timeout, this.#host.parentOf(id)).catch(() => {})
      this.#sessions.set(id, { parent: lookup.then((found) => (isText(found) ? found : undefined)), held: [] })
    }
    return this.#sessions.get(id)
  }

  async ask(event, id, fields, onLate) {
    const { agent, parent } = this.session(id)
    return this.engine.ask({ event, session: id, agent, parent: await parent, ...fields }, onLate)
  }

  /** Report on a session of this directory. OpenCode 2 announces every project's. */
  async tell(event, id) {
    if (this.#sessions.has(id)) await this.ask(event, id)
  }

  forget(id) {
    this.#sessions.delete(id)
  }

  /** Golden rules. The last ones stand in during a fault, which keeps the provider's cache. */
  async rules(id) {
    const session = this.session(id)
    session.rules = (await this.ask("system", id)).context ?? session.rules
    return session.rules
  }

  /** Report a prompt, which starts a turn, and return the text to add to it. */
  async recall(id, text, isTyped) {
    const session = this.session(id)
    session.inTurn = true
    const isCommand = Object.values(COMMANDS).some(({ prompt }) => text.startsWith(prompt))
    const source = isTyped && !(await session.parent) ? "user" : "system"
    return this.#context("prompt", id, { text: isCommand ? "" : text, source })
  }

  /** The agent is about to stop. Returns the reason if it must go on. */
  async finish(id) {
    if (!this.#sessions.has(id) || (await this.session(id).parent)) return
    const { decision, reason } = await this.ask("finish", id)
    return decision === "block" ? reason : undefined
  }

  async idle(id) {
    if (this.#sessions.has(id)) this.session(id).inTurn = false
    await this.tell("idle", id)
  }

  /** Keep text (or a promise of it) that has nowhere to go, for the next result or prompt. */
  hold(id, context) {
    this.session(id).held.push(context)
  }

  /** Returns the reason if the call is blocked. A rewrite is made in `args`, unless it matches `denied`. */
  async beforeTool(id, call, name, args, denied) {
    if (denied) this.engine.deny(denied)
    const asked = { call, ...describe(name, args, this.#host.locate) }
    const request = { ...asked, ...contents(asked, args), denied }
    const { decision = "allow", reason, command } = await this.ask("before_tool", id, request)
    const asks = decision === "ask" && this.#host.confirm
    if (decision !== "allow" && !asks) return reason || "Blocked by ELF."
    const refusal = asks && (await this.#host.confirm(id, reason))
    if (refusal) {
      this.hold(id, this.#context("after_tool", id, { ...asked, outcome: "denied" }))
      return refusal
    }
    if (isText(command) && asked.command) asked.command = args.command = command
    if (!WRITING_TOOLS.includes(asked.tool)) asked.input = args
    this.#calls.set(`${id} ${call} ${name}`, { asked, started: Date.now() })
  }

  /** Text to add to the result. A call that ELF blocked, or has heard the end of, is not reported. */
  async afterTool(id, call, name, { output, error, ...result }) {
    const key = `${id} ${call} ${name}`
    if (!this.#calls.has(key)) return ""
    const { asked, started } = this.#calls.get(key)
    this.#calls.delete(key)
    // These tools quote the file: in a diff, or below the first line of an error.
    const said = WRITING_TOOLS.includes(asked.tool)
      ? { error: error?.split("\n", 1)[0] }
      : { output: output === NO_OUTPUT ? "" : shorten(output), error: shorten(error) }
    return this.#context("after_tool", id, { ...asked, ...result, ...said, duration_ms: Date.now() - started })
  }

  /** Text for the summariser. `generate` answers a prompt with the user's own model. */
  async compacting(id, generate) {
    const { context, job } = await this.ask("compacting", id)
    // A slow model finishes in the background, so that it does not hold up the compaction.
    if (job) await within(this.engine.timeout, this.#consolidate(id, generate(job)))
    return context
  }

  async useTool(id, name, args) {
    const { text, error } = await this.ask("agent_tool", id, { name, args })
    return text ?? error ?? "ELF's engine did not answer. Ask the user to run `elf doctor`."
  }

  async #context(event, id, fields) {
    const held = this.session(id).held.splice(0)
    const { context } = await this.ask(event, id, fields, (late) => this.hold(id, late.context))
    return [...(await Promise.all(held)), context].filter(isText).join("\n\n")
  }

  async #consolidate(id, answer) {
    const text = await within(JOB_TIMEOUT_MS, answer).catch(() => {})
    if (isText(text)) await this.ask("consolidated", id, { text })
    else this.notify("the model gave no memories at this compaction. The next one will try again.")
  }
}

// ---- OpenCode 1.x ----

const SIDE_AGENT = "elf-consolidate"
const DENIED = /^The user (has specified a rule|rejected permission)/
const INTERRUPTED = /^(Tool execution (was )?(aborted|interrupted)|Cancelled$|Unknown: ChildProcess\.kill)/

/** The shell rules among `permission` blocks, in the shape that 2.x gives them. */
function shellRules(...permissions) {
  const entries = (value) => (typeof value === "string" ? [["*", value]] : Object.entries(value ?? {}))
  return permissions
    .flatMap(entries)
    .filter(([tool]) => tool === "bash" || tool === "*")
    .flatMap(([, rules]) => entries(rules).map(([resource, effect]) => ({ resource, effect })))
}

/** 1.x loads both a global and a project copy. The later one, the project's, empties the other. */
function takeOver(directory, hooks) {
  const loaded = (globalThis[Symbol.for("elf.hooks")] ??= new Map())
  const earlier = loaded.get(directory) ?? {}
  for (const name of Object.keys(earlier)) if (name !== "dispose") delete earlier[name]
  loaded.set(directory, hooks)
  return hooks
}

async function server({ client, directory }, options) {
  const bridge = new Bridge({
    name: "opencode-1",
    capabilities: ["finish"],
    directory,
    options,
    locate: (path) => resolve(directory, path),
    parentOf: async (id) => (await client.session.get({ path: { id } })).data?.parentID,
    show: (message) =>
      Promise.all([
        client.app.log({ body: { service: "elf", level: "warn", message } }),
        client.tui.showToast({ body: { message, variant: "warning" } }),
      ]),
  })
  const sideSessions = new Set() // ELF's own, which must never feed it
  const stopped = new Set()
  let ending // the report of the latest turn's end, which OpenCode does not wait for
  let disposed = false
  let config = {}
  const denied = (agent) => restricted(shellRules(config.permission, config.agent?.[agent]?.permission))

  async function generate(parentID, text) {
    const { id } = (await client.session.create({ body: { parentID, title: "ELF consolidation" } })).data
    sideSessions.add(id)
    try {
      const body = { model: bridge.session(parentID).model, agent: SIDE_AGENT, parts: [textPart(text)] }
      const answer = await within(JOB_TIMEOUT_MS, client.session.prompt({ path: { id }, body }))
      if (answer === LATE) await client.session.abort({ path: { id } })
      // A cancelled job resolves too, with its own prompt.
      return answer.data?.info.role === "assistant" ? textOf(answer.data.parts) : ""
    } finally {
      await client.session.delete({ path: { id } })
    }
  }

  /** A tool that throws has no `after` hook, and no result to add a hint to. */
  function toolFailed({ sessionID, callID, tool, state: { error } }) {
    const outcome = DENIED.test(error) ? "denied" : INTERRUPTED.test(error) ? "interrupted" : undefined
    bridge.hold(sessionID, bridge.afterTool(sessionID, callID, tool, { error, outcome }))
  }

  /** Note whether the model ended its answer by itself, and not by an interrupt, a refusal or a fault. */
  function answered({ sessionID, role, finish, error, summary }) {
    if (role !== "assistant" || sideSessions.has(sessionID)) return
    if (finish && !["tool-calls", "unknown"].includes(finish) && !error && !summary) stopped.add(sessionID)
    else stopped.delete(sessionID)
  }

  /** 1.x cannot hold a turn open, so the agent is sent back by a new prompt. `opencode run` exits first. */
  async function idle(id) {
    const reason = stopped.delete(id) && (await bridge.finish(id))
    if (!reason || disposed) return bridge.idle(id)
    const { agent, model, variant } = bridge.session(id)
    const parts = [{ ...textPart(reason), synthetic: true }]
    await client.session.promptAsync({ path: { id }, body: { agent, model, variant, parts } })
  }

  const hooks = {
    async config(merged) {
      config = merged
      bridge.engine.deny(denied())
      bridge.engine.start()
      config.command ??= {}
      for (const [name, { description, prompt }] of Object.entries(COMMANDS))
        config.command[name] ??= { description, template: `${prompt} $ARGUMENTS` }
      config.agent ??= {}
      config.agent[SIDE_AGENT] = {
        mode: "primary", // a subagent would be offered to the model in the task tool
        hidden: true,
        prompt: "You distil notes into lasting memories. Answer only in the format asked for.",
        permission: { "*": "deny" },
        ...config.agent[SIDE_AGENT],
      }
    },

    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      if (!sessionID || sideSessions.has(sessionID) || system[0]?.startsWith("You are a title generator")) return
      const rules = await bridge.rules(sessionID)
      // Another item would be a second system message, which strict servers refuse.
      if (rules) system.push([system.pop(), rules].filter(isText).join("\n\n"))
    },

    async "chat.message"({ sessionID, variant }, { message, parts }) {
      if (sideSessions.has(sessionID)) return
      const { providerID, modelID } = message.model
      Object.assign(bridge.session(sessionID), { agent: message.agent, model: { providerID, modelID }, variant })
      const text = await bridge.recall(sessionID, textOf(parts), !parts.every((part) => part.synthetic))
      // Stored with the message, so later requests keep their prefix. Parts are sorted by id.
      const last = parts
        .map((part) => part.id)
        .sort()
        .at(-1)
      if (text && last)
        parts.push({ ...textPart(`\n\n${text}`), id: `${last}_elf`, sessionID, messageID: message.id, synthetic: true })
    },

    async "tool.execute.after"({ sessionID, callID, tool }, result) {
      const exit = tool === "bash" ? result.metadata?.exit : undefined
      const note = await bridge.afterTool(sessionID, callID, tool, {
        [result.isError ? "error" : "output"]: result.output ?? textOf(result.content ?? []),
        ...(exit === null ? { outcome: "interrupted" } : { exit }),
      })
      if (!note) return
      if (typeof result.output === "string") result.output += `\n\n${note}`
      else result.content.push(textPart(note)) // an MCP tool's result
    },

    async "experimental.session.compacting"({ sessionID }, { context }) {
      if (sideSessions.has(sessionID)) return
      const text = await bridge.compacting(sessionID, (job) => generate(sessionID, job))
      if (text) context.push(text)
    },

    // Plain JSON Schema arguments would all count as required.
    async "tool.definition"({ toolID }, definition) {
      if (Object.hasOwn(TOOLS, toolID))
        definition.jsonSchema = { ...definition.jsonSchema, required: TOOLS[toolID].required }
    },

    async event({ event: { type, properties } }) {
      if (type === "message.part.updated" && properties.part.state?.status === "error") toolFailed(properties.part)
      else if (type === "session.compacted") await bridge.tell("compacted", properties.sessionID)
      else if (type === "message.updated") answered(properties.info)
      else if (type === "session.idle") await (ending = idle(properties.sessionID))
      else if (type === "session.deleted") bridge.forget(properties.info.id)
    },

    async dispose() {
      disposed = true
      await within(EXIT_TIMEOUT_MS, ending).finally(() => bridge.engine.close())
    },
  }
  for (const [name, hook] of Object.entries(hooks)) hooks[name] = bridge.safely(hook)

  hooks["tool.execute.before"] = bridge.blocking(({ sessionID, callID, tool }, { args }) =>
    bridge.beforeTool(sessionID, callID, tool, args, tool === "bash" ? denied(bridge.session(sessionID).agent) : undefined),
  )
  hooks.tool = {}
  for (const [name, { description, properties }] of Object.entries(TOOLS))
    hooks.tool[name] = {
      description,
      args: properties,
      execute: (args, call) => bridge.useTool(call.sessionID, name, args),
    }
  return takeOver(directory, hooks)
}

// ---- OpenCode 2.x ----

const SUBAGENT_PREAMBLE = /^You are a subagent spawned by another session\.\n/

/** 2.x has no log API, so notices go to a file of their own among its logs. */
async function log(message) {
  const folder = join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode", "log")
  await mkdir(folder, { recursive: true })
  await appendFile(join(folder, "elf.log"), `${new Date().toISOString()} ${message}\n`, { mode: 0o600 })
}

function resultOf({ tool, status, result, error }) {
  if (status === "error") {
    const denied = error.error?._tag?.startsWith("Permission.")
    return { error: error.message, outcome: denied ? "denied" : undefined }
  }
  // A command that went to the background has not exited yet.
  const { exit, timeout } = (tool === "shell" && result.metadata?.status !== "running" && result.metadata) || {}
  // The shell's content ends in OpenCode's own remark on the exit code.
  const output = tool === "shell" ? result.output?.output : undefined
  return { output: output ?? textOf(partsOf(result)), exit, outcome: timeout ? "interrupted" : undefined }
}

const partsOf = ({ content }) => (typeof content === "string" ? [textPart(content)] : (content ?? []))

/** Show the model a block as its text. OpenCode would wrap it in JSON, with each newline escaped. */
function unwrapBlock(part) {
  const message = part.type === "tool-result" && part.result?.value?.error?.message
  return /^<elf-blocked>/.test(message) ? { ...part, result: { ...part.result, value: message } } : part
}

async function setup(ctx) {
  if (!ctx.session?.hook || !ctx.tool?.hook) return // 1.x calls this too, with less
  const toasts = await ctx.rpc.register(
    { id: "elf", methods: {}, events: { notice: { schema: { type: "object" } } } },
    {},
  )
  const canAsk = ctx.permission?.assert && ctx.permission.hook
  const questions = new Set() // those that have not reached OpenCode's permission check yet

  /** Ask in OpenCode's own dialog, which shows only an action's name. Returns the refusal, if any. */
  async function confirm(sessionID, question) {
    const elf = crypto.randomUUID()
    let answer = "The user did not approve it."
    questions.add(elf)
    try {
      const action = question.replace(/\s+/g, " ")
      await ctx.permission.assert({ sessionID, action, resources: ["*"], metadata: { elf } })
      if (!questions.has(elf)) return
    } catch (error) {
      if (error?.error?.feedback) answer += ` They said: ${error.error.feedback}`
    } finally {
      questions.delete(elf)
    }
    return `<elf-blocked>\n${question}\n\n${answer} None of it ran. Do not work around this.\n</elf-blocked>`
  }

  const bridge = new Bridge({
    name: "opencode-2",
    capabilities: canAsk ? ["ask", "finish"] : ["finish"],
    confirm: canAsk && confirm,
    directory: ctx.location.directory,
    options: ctx.options,
    locate: (path) => resolve(ctx.location.directory, path.replace(/^~(?=$|[\\/])/, homedir)),
    parentOf: async (sessionID) => (await ctx.session.get({ sessionID })).parentID,
    show: (message) => Promise.all([log(message), toasts.events.emit("notice", { message })]),
  })
  const running = new Map() // call id -> tool, for calls that may end without an `after` hook

  async function shape({ sessionID, agent, system, messages }) {
    bridge.session(sessionID).agent = agent
    for (const { role, metadata, content } of messages)
      if (metadata?.elf) content.push(textPart(`\n\n${metadata.elf}`))
      else if (role === "tool") content.splice(0, content.length, ...content.map(unwrapBlock))
    const rules = await bridge.rules(sessionID)
    if (rules) system.push(textPart(rules))
  }

  const sessionHooks = {
    // Stored with the message, and replayed by `shape`, so later requests keep their prefix.
    async prompt(event) {
      const text = event.prompt.text.replace(SUBAGENT_PREAMBLE, "")
      const elf = await bridge.recall(event.sessionID, text, text === event.prompt.text)
      if (elf) event.metadata = { ...event.metadata, elf }
    },
    async context(event) {
      const { sessionID } = event
      // A turn that no prompt started: the end of a background command woke the agent, say.
      if (!bridge.session(sessionID).inTurn) bridge.hold(sessionID, await bridge.recall(sessionID, "", false))
      await shape(event)
    },
    async "experimental.idle"({ sessionID }) {
      const text = await bridge.finish(sessionID)
      if (text) await ctx.session.synthetic({ sessionID, text, description: "ELF: a rule is not met yet" })
    },
    generate: shape,
    async compaction(event) {
      await shape(event)
      const models = ctx.experimental?.generate ?? ctx.generate // its place before 2.2
      const generate = async (prompt) => (await models.text({ prompt, model: event.model })).text
      const text = await bridge.compacting(event.sessionID, generate)
      if (text) event.messages.push({ role: "user", content: [textPart(text)] })
    },
  }

  async function denied(agentID) {
    const { data } = await within(bridge.engine.timeout, ctx.agent.get({ agentID }))
    return restricted(data.permissions.filter(({ action }) => action === "shell" || action === "*"))
  }

  async function beforeTool({ sessionID, agent, id, tool, input }) {
    const patterns = tool === "shell" ? await bridge.safely(denied)(agent) : undefined
    if (!running.has(id)) running.set(id, tool) // calls inside `execute` share its id
    return bridge.beforeTool(sessionID, id, tool, input, patterns)
  }

  async function afterTool(event) {
    const { sessionID, id, tool, status, result, error } = event
    const note = await bridge.afterTool(sessionID, id, tool, resultOf(event))
    if (running.get(id) === tool) running.delete(id)
    if (!note) return
    if (running.has(id) || error?.error)
      bridge.hold(sessionID, note) // the model would not see it
    else if (status === "error")
      event.error = new error.constructor({ ...error, message: `${error.message}\n\n${note}` })
    else event.result = { ...result, content: [...partsOf(result), textPart(`\n${note}`)] }
  }

  async function onEvent({ type, data }) {
    if (type === "session.tool.failed" && running.has(data.id)) {
      const outcome = data.error.type.startsWith("permission") ? "denied" : "interrupted"
      bridge.hold(data.sessionID, bridge.afterTool(data.sessionID, data.id, running.get(data.id), { outcome }))
      running.delete(data.id)
    } else if (type === "session.compaction.ended") await bridge.tell("compacted", data.sessionID)
    else if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) await bridge.idle(data.sessionID)
    else if (type === "session.deleted") bridge.forget(data.sessionID)
  }

  for (const [name, hook] of Object.entries(sessionHooks)) await ctx.session.hook(name, bridge.safely(hook))
  if (canAsk)
    await ctx.permission.hook("evaluate", (check) => {
      if (questions.delete(check.metadata?.elf) && check.effect === "allow") check.effect = "ask"
    })
  await ctx.tool.hook("execute.before", bridge.blocking(beforeTool))
  await ctx.tool.hook("execute.after", bridge.safely(afterTool))
  await ctx.tool.transform((tools) => {
    for (const [name, { description, ...schema }] of Object.entries(TOOLS))
      tools.add({
        name,
        description,
        input: { type: "object", ...schema },
        options: { codemode: false },
        execute: async (args, call) => ({ content: await bridge.useTool(call.sessionID, name, args) }),
      })
  })
  await ctx.command.transform((commands) => {
    for (const [name, { description, prompt }] of Object.entries(COMMANDS))
      commands.add({
        name,
        description,
        async execute({ sessionID, prompt: typed }) {
          await ctx.session.prompt({ sessionID, text: `${prompt} ${typed.text}` })
        },
      })
  })

  const unloaded = new AbortController()
  bridge.safely(async () => {
    for await (const event of ctx.event.subscribe({ signal: unloaded.signal })) bridge.safely(onEvent)(event)
  })()
  bridge.engine.start()
  return async () => {
    await bridge.engine.close()
    unloaded.abort()
  }
}

export default { id: "elf", server, setup }
