// The daemon's REST API. Addresses are relative, so that the page also works under a proxy's path.

export const STALE = 412; // the status for an edit of something that has changed since it was read

export class Refusal extends Error {
  /** `status` is 0 when there was no answer. `problems` are `{path, message}`, for a refused config. */
  constructor(status, message, problems = []) {
    super(message);
    Object.assign(this, { status, problems });
  }
}

/** A template tag that keeps each name within its part of the address. */
export const path = (parts, ...names) => String.raw(parts, ...names.map(encodeURIComponent));

export async function request(address, options) {
  const response = await fetch(`api/${address}`, options).catch(() => {
    throw new Refusal(0, "handcue does not answer. Is it running, and are you on its network?");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  throw new Refusal(
    response.status,
    answer.detail ?? `handcue answered with error ${response.status}`,
    answer.problems,
  );
}

/** The options for an edit that the daemon refuses unless the thing still has this version. */
export const ifMatch = (version) => ({ headers: { "If-Match": version } });

/** The options for adding something, which must not replace one of the same name. */
export const IF_NEW = { headers: { "If-None-Match": "*" } };

/** Gives the answer as `{value, version}`. */
export async function exchange(method, address, content, { signal, headers } = {}) {
  const isJson = content !== undefined && !(content instanceof Blob);
  const response = await request(address, {
    method,
    signal,
    headers: { "Content-Type": isJson ? "application/json" : "application/octet-stream", ...headers },
    body: isJson ? JSON.stringify(content) : content,
  });
  return { value: response.status === 204 ? null : await response.json(), version: response.headers.get("ETag") };
}

export const [get, post, put, patch, remove] = ["GET", "POST", "PUT", "PATCH", "DELETE"].map(
  (method) =>
    async (...rest) =>
      (await exchange(method, ...rest)).value,
);

/** The live events. Unlike EventSource, this tells why a stream was refused. */
export async function* events(signal) {
  const response = await request("events?live=true", { signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const messages = (unread + chunk.value).split("\n\n");
    unread = messages.pop();
    yield* messages.map((message) => JSON.parse(message.slice("data:".length)));
  }
}
