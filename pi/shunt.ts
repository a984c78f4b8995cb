// Gives pi's seven tools a host. Local calls stay pi's own, and all others go to
// `shunt mcp`. Made by `shunt pi-extension`.

import { spawn } from "node:child_process";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import * as host from "@earendil-works/pi-coding-agent";
import { Container, Text } from "@earendil-works/pi-tui";

type Args = Record<string, unknown> & { host?: string; cwd?: string };
type Result = Awaited<ReturnType<host.ToolDefinition["execute"]>>;
type Reply = Omit<Result, "details"> & { _meta?: { details?: unknown }; instructions?: string };

const natives = [
  host.createBashToolDefinition,
  host.createReadToolDefinition,
  host.createWriteToolDefinition,
  host.createEditToolDefinition,
  host.createFindToolDefinition,
  host.createGrepToolDefinition,
  host.createLsToolDefinition,
] as unknown as ((cwd: string, options?: object) => host.ToolDefinition)[];

const flags = {
  "ssh-host": "The default host of bash and the file tools: local, a shunt alias or an ssh destination",
  "ssh-cwd": "The absolute directory where remote calls start",
  "ssh-connect-timeout": "Seconds to wait for ssh to connect",
};

interface Waiter {
  resolve(reply: Reply): void;
  reject(error: Error): void;
  progress?(text: string): void;
}

/** An MCP client of one `shunt mcp`. */
class Server {
  readonly ready: Promise<Reply>;
  ended?: Error;
  private readonly child;
  private readonly waiters = new Map<number, Waiter>();
  private lastId = 0;

  constructor(args: string[]) {
    this.child = spawn("shunt", ["mcp", ...args]);
    let said = "";
    const end = (error: Error): void => {
      this.ended ??= error;
      for (const waiter of this.waiters.values()) waiter.reject(this.ended);
    };
    this.child.on("error", (error) => end(new Error(`Cannot run shunt (${error.message}); put it on your PATH`)));
    this.child.on("close", () => end(new Error(said.trim() || "shunt ended; a call may or may not have been made")));
    this.child.stdin.on("error", () => {}); // "close" tells why
    this.child.stderr.on("data", (data) => {
      said = `${said}${data}`.slice(-2000);
    });
    createInterface(this.child.stdout).on("line", (line) => {
      const { id, result, error, params } = JSON.parse(line);
      if (params) this.waiters.get(params.progressToken)?.progress?.(params.message ?? "");
      else if (error) this.waiters.get(id)?.reject(new Error(error.message));
      else this.waiters.get(id)?.resolve(result);
    });
    const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "pi", version: "1" } };
    this.ready = this.request("initialize", hello).then((reply) => {
      this.send({ method: "notifications/initialized" });
      return reply;
    });
  }

  private send(message: object): void {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  async request(method: string, params: object, signal?: AbortSignal, progress?: Waiter["progress"]): Promise<Reply> {
    signal?.throwIfAborted();
    const id = ++this.lastId;
    const abort = (): void => {
      this.send({ method: "notifications/cancelled", params: { requestId: id } });
      this.waiters.get(id)?.reject(new Error("Operation aborted; a write that had started still finishes"));
    };
    signal?.addEventListener("abort", abort);
    return new Promise<Reply>((resolve, reject) => {
      this.waiters.set(id, { resolve, reject, progress });
      this.send({ id, method, params: { ...params, _meta: { progressToken: id } } });
    }).finally(() => {
      this.waiters.delete(id);
      signal?.removeEventListener("abort", abort);
    });
  }

  close(): void {
    this.child.stdin.end();
  }
}

export default function (pi: host.ExtensionAPI): void {
  for (const [name, description] of Object.entries(flags)) pi.registerFlag(name, { type: "string", description });
  const defaultHost = (): string => String(pi.getFlag("ssh-host") ?? (process.env.PI_SSH_HOST || "local"));
  const hostOf = (args?: Args): string => args?.host || defaultHost();

  let running: Server | undefined;
  /** Fails if the settings are wrong, and so holds back local calls too. */
  const server = async (): Promise<Server> => {
    const given = Object.keys(flags).filter((name) => pi.getFlag(name) !== undefined);
    if (!running || running.ended) running = new Server(given.map((name) => `--${name}=${pi.getFlag(name)}`));
    const started = running;
    await started.ready;
    return started;
  };

  for (const create of natives) {
    const native = create(process.cwd());
    const added = {
      host: { type: "string", description: "local, a shunt alias or an ssh destination" },
      ...(native.name === "bash" && { cwd: { type: "string", description: "The directory, on a remote host only" } }),
    };
    const { properties } = native.parameters as { properties?: object };
    const tool: host.ToolDefinition = {
      ...native,
      parameters: { ...native.parameters, properties: { ...properties, ...added } },
      async execute(id, params, signal, onUpdate, ctx) {
        const shunt = await server();
        const args = Object.fromEntries(Object.entries(params as Args).filter(([, value]) => value !== null)) as Args;
        if (hostOf(args) === "local") {
          if (args.cwd) throw new Error("cwd is for remote hosts; use cd");
          // pi gives these settings only to the tools that it makes itself.
          const { shellPath, shellCommandPrefix: commandPrefix, images } = pi.getSettings();
          const options = {
            shellPath: shellPath?.replace(/^~(?=\/)/, homedir()),
            commandPrefix,
            autoResizeImages: images?.autoResize,
          };
          return create(ctx.cwd, options).execute(id, args, signal, onUpdate, ctx);
        }
        const { _meta, ...result } = await shunt.request(
          "tools/call",
          { name: native.name, arguments: args },
          signal,
          (text) => onUpdate?.({ content: [{ type: "text", text }], details: undefined }),
        );
        return { ...result, details: _meta?.details };
      },
      renderCall(params, theme, context) {
        const args = params as Args;
        const local = hostOf(args) === "local";
        const target = `${local ? "local" : `ssh ${hostOf(args)}`}${args?.host ? "" : " (current default)"}`;
        // An edit's preview would read the local file of that name.
        context.state.native = native.renderCall?.(params, theme, {
          ...context,
          argsComplete: context.argsComplete && local,
          lastComponent: context.state.native,
        });
        const header = new Container();
        header.addChild(new Text(theme.fg(local ? "muted" : "accent", target.replace(/\p{Cc}/gu, "")), 0, 0));
        if (context.state.native) header.addChild(context.state.native);
        return header;
      },
    };
    pi.registerTool(tool);
  }

  const describe = (): Promise<string> =>
    server().then(
      async (shunt) => (await shunt.ready).instructions ?? "",
      (error: Error) => `The bash and file tools are blocked: ${error.message}`,
    );
  pi.registerCommand("ssh", {
    description: "Show where bash and the file tools run",
    handler: async (_, ctx) => ctx.ui.notify(await describe()),
  });
  pi.on("session_start", (_, ctx) => ctx.ui.setStatus("shunt", `tools: ${defaultHost()}`));
  pi.on("before_agent_start", async ({ systemPrompt }) => ({ systemPrompt: `${systemPrompt}\n\n${await describe()}` }));
  pi.on("session_shutdown", () => running?.close());
}
