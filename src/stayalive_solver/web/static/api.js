// The page holds no rules: it asks the server.

const BUSY = 429;

export async function ask(route, fields = {}, signal = undefined) {
  let response;
  try {
    do {
      response = await fetch(`api/${route}`, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(fields),
        signal,
      });
    } while (response.status === BUSY); // the server made it wait before saying so
  } catch (error) {
    throw signal?.aborted ? error : new Error("the server does not answer: is stayalive serve still running?");
  }
  const answer = await response.json();
  signal?.throwIfAborted();
  if (!response.ok) throw Object.assign(new Error(answer.error), { conflicts: answer.conflicts ?? [] });
  return answer;
}

/** Runs one piece of work at a time. Starting the next aborts the last, so a stale answer is never shown. */
export class Latest {
  #controller = new AbortController();
  #report;

  constructor(report) {
    this.#report = report;
  }

  cancel() {
    this.#controller.abort();
  }

  async run(work) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) this.#report(error);
    }
  }
}
