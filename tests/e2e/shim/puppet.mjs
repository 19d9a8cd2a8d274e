// An engine that misbehaves on request: the prompt or command that it is sent says how.
import { appendFileSync, existsSync, writeFileSync } from "node:fs"
import { createInterface } from "node:readline"

const firstTime = (name) => !existsSync(name) && !writeFileSync(name, "")
const reply = ({ id }, fields) => console.log(JSON.stringify({ id, unknown: true, ...fields }))
const hang = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000)

console.log("a banner that is not JSON")
for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line)
  appendFileSync("requests.jsonl", JSON.stringify({ ...request, pid: process.pid, argv: process.argv.slice(2) }) + "\n")
  const order = request.text ?? request.command ?? request.event
  if (order === "hello") reply(request, { protocol: 1, version: "0" })
  else if (order === "hang") hang()
  else if (order === "die" || (order === "die once" && firstTime("died"))) process.exit(1)
  else if (order.startsWith("sleep ")) setTimeout(reply, Number(order.slice(6)), request, { context: order })
  else if (order === "notice") reply(request, { notices: ["rules/a.yaml is broken"] })
  else if (order === "error") reply(request, { error: "no such event" })
  else if (order === "finish") reply(request, existsSync("unmet") ? { decision: "block", reason: "go on" } : { error: "?" })
  else if (order.startsWith("decide ")) reply(request, { decision: order.slice(7), reason: "may I?" })
  else if (order === "compacting") reply(request, { context: "keep this", job: "distil" })
  else if (order === "die once") reply(request, { decision: "block", reason: "not that" })
  else reply(request, { context: order })
}
