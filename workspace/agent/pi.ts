// Gatepost's extension for Pi. `gatepost install pi` rewrites this file.
// It passes Pi's events to `gatepost hook pi` and applies the answers.
import { spawn } from "node:child_process"
import type {
  ExtensionAPI,
  ExtensionContext,
  ToolCallEvent,
  ToolCallEventResult,
  ToolResultEvent,
  ToolResultEventResult,
} from "@earendil-works/pi-coding-agent"

const setup = {}

const { program, shell } = setup as { program: string; shell: string }

/** Longer than the hook ever waits for an approval. */
const hookTimeoutMs = 900_000
/** A hook that takes this long is most likely waiting for the user. */
const slowHookMs = 2000

interface PiEvent {
  type: string
}

/** The parts of a tool's result that can hold a secret. */
interface Output {
  texts: string[]
  structuredContent?: ToolResultEvent["structuredContent"]
}

interface Answer {
  /** The type of the event that it answers. */
  type: string
  decision?: "allow" | "ask" | "deny"
  /** For the model, when the call is denied. */
  reason?: string
  /** For the user, when the decision is to ask. */
  question?: string
  stop?: boolean
  input?: Record<string, unknown>
  output?: Output
  context?: string
  warning?: string
}

/** Resolves to what the hook prints, and rejects unless it exits with 0. */
function runHook(payload: string, signal: AbortSignal | undefined): Promise<string> {
  return new Promise((resolve, reject) => {
    // spawn's own timeout would keep Pi from exiting after a failed start.
    const late = AbortSignal.timeout(hookTimeoutMs)
    const child = spawn(program, ["hook", "pi"], { signal: signal ? AbortSignal.any([signal, late]) : late, killSignal: "SIGKILL" })
    const stdout: Buffer[] = []
    const stderr: Buffer[] = []
    child.on("error", reject)
    child.on("close", (status, killedBy) => {
      if (status === 0) {
        resolve(Buffer.concat(stdout).toString())
      } else {
        reject(new Error(Buffer.concat(stderr).toString().trim() || killedBy || `status ${status}`))
      }
    })
    child.stdout.on("data", (data: Buffer) => stdout.push(data))
    child.stderr.on("data", (data: Buffer) => stderr.push(data))
    child.stdin.on("error", () => {}) // the exit status tells
    child.stdin.end(payload)
  })
}

function failure(error: unknown): string {
  const cause = error instanceof Error ? error.message : String(error)
  return `Gatepost did not answer: ${cause}. Tell the user, who can run \`gatepost doctor\`.`
}

/** Says in Pi's footer where to answer, while a slow hook runs. */
async function withStatus(answer: Promise<Answer>, ctx: ExtensionContext, callId: string): Promise<Answer> {
  const key = `gatepost-${callId}`
  let shown = false
  const timer = setTimeout(() => {
    shown = true
    ctx.ui.setStatus(key, "Gatepost is waiting; answer in your editor or inbox")
  }, slowHookMs)
  try {
    return await answer
  } finally {
    clearTimeout(timer)
    if (shown) ctx.ui.setStatus(key, undefined)
  }
}

/** Is true once for each event, though the user's and the project's copy of this file both get it. */
function claim(event: PiEvent): boolean {
  const shared = globalThis as { gatepostEvents?: WeakSet<PiEvent> }
  shared.gatepostEvents ??= new WeakSet()
  if (shared.gatepostEvents.has(event)) return false
  shared.gatepostEvents.add(event)
  return true
}

/** Puts the hook's texts in the place of a result's own. */
function redacted(content: ToolResultEvent["content"], texts: string[]): ToolResultEvent["content"] {
  const remaining = [...texts]
  return content.map((block) => (block.type === "text" ? { ...block, text: remaining.shift() ?? "" } : block))
}

export default function gatepost(pi: ExtensionAPI): void {
  // Pi's commands inherit its environment.
  process.env.GATEPOST_AGENT_SHELL = shell

  /** Instructions that go to the model with the next prompt or tool result. */
  const pendingContext: string[] = []
  /** Settles when the last question has been answered. Pi shows one dialog at a time. */
  let lastQuestion: Promise<unknown> = Promise.resolve()

  function takeContext(): string {
    return pendingContext.splice(0).join("\n\n")
  }

  /** Rejects unless the hook answers this event. Aborting the signal withdraws an approval. */
  async function send<E extends PiEvent>(event: E, ctx: ExtensionContext, signal?: AbortSignal): Promise<Answer> {
    const payload = { ...event, sessionId: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, hasUI: ctx.hasUI }
    const answer = JSON.parse(await runHook(JSON.stringify(payload), signal)) as Answer | null
    if (answer?.type !== event.type) throw new Error("its output is not an answer")
    if (answer.warning) ctx.ui.notify(answer.warning, "warning")
    if (answer.context) pendingContext.push(answer.context)
    return answer
  }

  async function report<E extends PiEvent>(event: E, ctx: ExtensionContext): Promise<void> {
    try {
      await send(event, ctx)
    } catch {
      // The session goes on; its first tool call reports the fault.
    }
  }

  function confirm(question: string, ctx: ExtensionContext): Promise<boolean> {
    const { signal } = ctx
    const allowed = lastQuestion.then(() => ctx.ui.confirm("Gatepost: allow this call?", question, { signal }))
    lastQuestion = allowed.catch(() => {})
    return allowed
  }

  async function judge(event: ToolCallEvent, ctx: ExtensionContext): Promise<ToolCallEventResult | undefined> {
    const shellPath = pi.getSettings?.().shellPath // early versions of Pi do not tell
    const answer = await withStatus(send({ ...event, shellPath }, ctx, ctx.signal), ctx, event.toolCallId)
    switch (answer.decision) {
      case "allow":
        break
      case "ask":
        if (await confirm(answer.question ?? "", ctx)) break
        ctx.abort()
        return { block: true, reason: "The user rejected this call." }
      case "deny":
        if (answer.stop) ctx.abort()
        return { block: true, reason: answer.reason }
      default:
        throw new Error("its answer has no decision")
    }
    Object.assign(event.input, answer.input)
    return undefined
  }

  async function checkResult(event: ToolResultEvent, ctx: ExtensionContext): Promise<ToolResultEventResult | undefined> {
    const { type, toolName, toolCallId, input } = event
    // The result of a call that a script made goes to that script, which gets its structured form too.
    const forScript = event.parentToolCallId !== undefined
    const output: Output = {
      texts: event.content.flatMap((block) => (block.type === "text" ? [block.text] : [])),
      structuredContent: forScript ? event.structuredContent : undefined,
    }
    const answer = await send({ type, toolName, toolCallId, input, output }, ctx)
    const context = forScript ? "" : takeContext()
    if (!answer.output && !context) return undefined

    const content = answer.output ? redacted(event.content, answer.output.texts) : [...event.content]
    if (context) content.push({ type: "text", text: context })
    return { content, structuredContent: (answer.output ?? event).structuredContent }
  }

  pi.on("tool_call", async (event, ctx) => {
    if (!claim(event)) return undefined
    try {
      return await judge(event, ctx)
    } catch (error) {
      return { block: true, reason: failure(error) }
    }
  })

  pi.on("tool_result", async (event, ctx) => {
    if (!claim(event)) return undefined
    try {
      return await checkResult(event, ctx)
    } catch (error) {
      // Pi would pass the result on as it is if this handler threw.
      return { content: [{ type: "text", text: `[The output was withheld. ${failure(error)}]` }] }
    }
  })

  pi.on("input", async ({ type, text, source }, ctx) => {
    await report({ type, text, source }, ctx)
  })

  pi.on("before_agent_start", () => {
    const content = takeContext()
    return content ? { message: { customType: "gatepost", content, display: false } } : undefined
  })

  pi.on("agent_settled", async (event, ctx) => {
    if (claim(event)) await report({ type: event.type }, ctx)
  })

  pi.on("session_start", async (event, ctx) => {
    if (claim(event)) await report(event, ctx)
  })

  pi.on("session_shutdown", async (event, ctx) => {
    if (claim(event)) await report(event, ctx)
  })
}
