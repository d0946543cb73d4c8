import type { ServerResponse } from 'node:http';

export interface Fault {
  status: number;
  type?: string;
  message?: string;
  /** The body's `details.error_code`, such as `enforced_spend_limit_reached`. */
  code?: string;
  /** The body's `details.paths`: the blocks that are at fault. */
  paths?: string[];
  headers?: Record<string, string>;
}

const USUAL_ERRORS: Record<number, [type: string, message: string]> = {
  400: ['invalid_request_error', 'Invalid request'],
  401: ['authentication_error', 'invalid x-api-key'],
  402: ['billing_error', 'Your credit balance is too low to access the Anthropic API.'],
  403: ['permission_error', 'Your API key does not have permission to use the specified resource.'],
  404: ['not_found_error', 'Not found'],
  413: ['request_too_large', 'Request exceeds the maximum allowed number of bytes.'],
  429: ['rate_limit_error', 'This request would exceed the rate limit for your organization.'],
  504: ['timeout_error', 'Request timed out'],
  529: ['overloaded_error', 'Overloaded'],
};

export class ServiceError extends Error {
  constructor(readonly fault: Fault) {
    super(fault.message);
  }
}

export function refuse(message: string): never {
  throw new ServiceError({ status: 400, message });
}

export function errorBody({ status, type, message, code, paths }: Fault): object {
  const [usualType, usualMessage] = USUAL_ERRORS[status] ?? ['api_error', 'Internal server error'];
  return {
    type: 'error',
    error: {
      type: type ?? usualType,
      message: message ?? usualMessage,
      ...(code && { details: { error_code: code, paths } }),
    },
    request_id: 'req_stand_in',
  };
}

export function sendError(response: ServerResponse, fault: Fault): void {
  response
    .writeHead(fault.status, { 'content-type': 'application/json', ...fault.headers })
    .end(JSON.stringify(errorBody(fault)));
}
