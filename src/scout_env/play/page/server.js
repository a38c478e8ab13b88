// Sends actions one at a time, in order, and keeps up with what another tab does.

const POLL_MS = 1500;
const MERGE_MS = 120;
const GONE = "The server has stopped. Nothing is lost: run the same command again, and open the address that it prints.";

export class Server {
  waiting = [];
  busy = false;
  state = null;
  isLost = false;

  constructor({ onState, onResult, onTrouble }) {
    Object.assign(this, { onState, onResult, onTrouble });
    this.poll();
    setInterval(() => document.hidden || this.poll(), POLL_MS);
    addEventListener("focus", () => this.poll());
  }

  call(name, values = {}) {
    this.act({ call: { name, arguments: values } });
  }

  /** A held key makes one longer move or turn, as far as the tool allows one. */
  nudge(name, values, limit) {
    const last = this.waiting.at(-1)?.call;
    const sum = last?.name === name && Object.keys(values).map((key) => [key, last.arguments[key] + values[key]]);
    if (sum && Math.hypot(...sum.map(([, each]) => each)) <= limit) last.arguments = Object.fromEntries(sum);
    else this.call(name, values);
  }

  /** An action may be a function, which makes it (or nothing) once the earlier ones are answered. */
  async act(action) {
    this.waiting.push(action);
    if (this.busy) return;
    this.setBusy(true);
    const { episode } = this.state;
    while (this.waiting.length) {
      const next = this.waiting.shift();
      const sent = typeof next === "function" ? next() : next;
      if (!sent) continue;
      const answer = await this.ask("action", { method: "POST", body: JSON.stringify({ episode, ...sent }) });
      if (answer) {
        this.take(answer.state);
        this.onResult(sent, answer.result);
      } else this.waiting = [];
      if (/^(move|rotate)/.test(sent.call?.name)) await new Promise((wake) => setTimeout(wake, MERGE_MS));
    }
    this.setBusy(false);
  }

  setBusy(busy) {
    this.busy = document.body.ariaBusy = busy;
  }

  async poll() {
    const state = this.busy ? null : await this.ask("state");
    if (state) this.take(state);
  }

  take(state) {
    if (this.state && state.version <= this.state.version) return;
    this.onState((this.state = state));
  }

  async ask(path, options) {
    const answer = await fetch(path, options).then((response) => response.json()).catch(() => ({ error: GONE }));
    if (answer.error || this.isLost) this.onTrouble(answer.error ?? "");
    this.isLost = answer.error === GONE;
    return answer.error ? null : answer;
  }
}
