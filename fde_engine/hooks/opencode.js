// Written by `fde-engine install --hooks`. Without fde-engine on the PATH it does nothing.
import { execFile } from "node:child_process"

function hooks(cwd) {
  const run = (...flags) =>
    new Promise((resolve) => {
      execFile("fde-engine", ["context", ...flags], { cwd, timeout: 10000 }, (error, out) => resolve(error ? "" : out))
    })
  // opencode builds the system prompt anew for each request, so a session's text is kept until it compacts.
  const texts = new Map()
  return {
    async text(session) {
      if (!texts.has(session)) texts.set(session, run())
      return texts.get(session)
    },
    async park(event) {
      await run("--park", "--hook")
      texts.delete(event?.sessionID)
    },
  }
}

export default {
  id: "fde-engine",

  // opencode 1
  async server({ directory }) {
    const { text, park } = hooks(directory)
    return {
      async "experimental.chat.system.transform"({ sessionID }, { system }) {
        const found = await text(sessionID)
        if (found) system.push(found)
      },
      "experimental.session.compacting": park,
      dispose: park,
    }
  },

  // opencode 2
  async setup({ location, session }) {
    if (!session?.hook) return
    const { text, park } = hooks(location.directory)
    await session.hook("context", async ({ sessionID, system }) => {
      const found = await text(sessionID)
      if (found) system.push({ type: "text", text: found })
    })
    await session.hook("compaction", park)
    return park
  },
}
