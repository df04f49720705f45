interface Particulars {
  code: string;
  status?: number;
  field?: string;
  retryAfter?: number;
  cause?: unknown;
}

/** `code` is stable, and `detail` says what to change. `status` is unset with no HTTP error. */
export class MemoryhubError extends Error {
  readonly detail: string;
  readonly code: string;
  readonly status?: number;
  readonly field?: string;
  /** In seconds. */
  readonly retryAfter?: number;

  constructor(detail: string, { code, status, field, retryAfter, ...cause }: Particulars) {
    super(`${detail} (${code})`, cause);
    this.name = new.target.name;
    this.detail = detail;
    this.code = code;
    this.status = status;
    this.field = field;
    this.retryAfter = retryAfter;
  }
}

/** 400: malformed input. */
export class InvalidRequestError extends MemoryhubError {}
/** 401: the key is missing, wrong, expired or revoked. */
export class AuthenticationError extends MemoryhubError {}
/** 403: the key may not do this. */
export class ForbiddenError extends MemoryhubError {}
/** 404: it does not exist, or is not this key's or this user's to see. */
export class NotFoundError extends MemoryhubError {}
/** 409: a stale version, or a name that is taken. */
export class ConflictError extends MemoryhubError {}
/** 410: an earlier attempt did the write, and its answer is not kept. */
export class GoneError extends MemoryhubError {}
/** 413: over a size limit. */
export class TooLargeError extends MemoryhubError {}
/** 422: well formed, but against a rule, such as storing a secret. */
export class RefusedError extends MemoryhubError {}
/** 429, even after the retries. */
export class RateLimitError extends MemoryhubError {}
/** 5xx, or an answer that is not memoryhub's. */
export class ServerError extends MemoryhubError {}
/** No answer came, even after the retries. A write may or may not have happened. */
export class UnreachableError extends MemoryhubError {}
/** The background job that was waited for failed. */
export class JobFailedError extends MemoryhubError {}
/** The job did not finish in time. It goes on. */
export class JobTimeoutError extends MemoryhubError {}
