// ELF for OpenCode, shim 2. OpenCode 2 can show a toast only from this second file.
export default {
  id: "elf.tui",
  setup: (ctx) => ctx.data.on("rpc.elf.notice", ({ data }) => ctx.ui.toast.show({ message: data.message })),
}
