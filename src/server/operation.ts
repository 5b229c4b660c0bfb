import type { Readable } from 'node:stream';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import type { ErrorCode } from '../errors.js';
import type { IndexOrchestrator } from '../orchestrator.js';
import type { Access } from './access.js';
import type { Bodies } from './bodies.js';

/** The answers that are not JSON. */
export const TEXT_TYPES = { events: 'text/event-stream', metrics: 'text/plain; version=0.0.4; charset=utf-8' };

type Answers = Bodies & { events: Readable; metrics: string };

export function isText(answer: keyof Answers): answer is keyof typeof TEXT_TYPES {
  return answer in TEXT_TYPES;
}

export interface Call<Options, Param extends string> {
  orchestrator: IndexOrchestrator;
  /** Checked against the operation's schema. */
  options: Options;
  params: Record<Param, string>;
  /** What the request's token allows. */
  access: Access;
  hasConsole: boolean;
  /** Aborted when the server begins to close. */
  closing: AbortSignal;
  request: FastifyRequest;
  reply: FastifyReply;
}

/** One route. Its registration and its part of the OpenAPI document both follow from this. */
export interface Operation<
  Schema extends z.ZodObject = z.ZodObject,
  Answer extends keyof Answers = keyof Answers,
  Param extends string = string,
> {
  id: string;
  method: 'GET' | 'POST';
  path: string;
  access: Access;
  summary: string;
  description?: string;
  /** What each `:name` of the path stands for. */
  params?: Record<Param, string>;
  /** Those of the query string, and for a POST also of a JSON body. */
  options?: Schema;
  /** `options` documents them as the body. A `change` reaches the handler as bytes, whatever its type. */
  body?: 'options' | 'change';
  answer: Answer;
  /** What each status means that is not a problem. */
  statuses: Record<number, string>;
  /** The likely ones, besides those that follow from `access` and `options`. */
  problems?: ErrorCode[];
  handle(call: Call<z.output<Schema>, Param>): Promise<Answers[NoInfer<Answer>] | FastifyReply>;
}

/** The operations under one tag. */
export interface Group {
  name: string;
  description: string;
  operations: Operation[];
}

/** Holds the handler to the options, parameters and answer that are declared beside it. */
export function operation<Schema extends z.ZodObject, Answer extends keyof Answers, Param extends string = never>(
  declared: Operation<Schema, Answer, Param>,
): Operation {
  return declared as Operation;
}
