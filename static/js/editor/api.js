// Client for one project's JSON API.
const TIMEOUT_MS = 15_000;

class ApiError extends Error {
  /** `status` is the HTTP status, or 0 if no JSON response arrived. `isReplay`: an earlier attempt was saved. */
  constructor(status, message, isReplay = false) {
    super(message);
    Object.assign(this, { status, isReplay });
  }

  get isRetryable() {
    return this.status === 0 || this.status === 401 || this.status === 429 || this.status >= 500;
  }
}

export const createProjectApi = (projectId) => async (method, path, body, idempotencyKey) => {
  let response, responseBody;
  try {
    response = await fetch(`/api/projects/${projectId}${path}`, {
      method,
      headers: { "Content-Type": "application/json", ...(idempotencyKey && { "Idempotency-Key": idempotencyKey }) },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    responseBody = await response.json();
  } catch {
    throw new ApiError(0, "The server cannot be reached.");
  }
  if (response.status === 401) throw new ApiError(401, "You are signed out. Sign in again in another tab.");
  if (!response.ok) throw new ApiError(response.status, responseBody.detail, response.headers.has("Idempotent-Replayed"));
  return responseBody;
};
