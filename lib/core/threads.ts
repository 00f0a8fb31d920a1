import type { MessagePort } from 'node:worker_threads';

/** What the script of a thread finds in `workerData`. */
export interface ThreadData<Work> {
  readonly work: Work;
  readonly port: MessagePort;
}

/** A thread that helps with synchronous work. If it fails or cannot start, it just sends nothing more. */
export interface Thread<Received, Sent = never> {
  send(message: Sent): void;
  /** What has arrived since the last call. It does not wait. */
  receive(): Received[];
  stop(): void;
}

export function startThread<Received, Sent = never>(script: string, work: unknown): Thread<Received, Sent> {
  const { MessageChannel, receiveMessageOnPort, Worker } =
    require('node:worker_threads') as typeof import('node:worker_threads');
  const { port1: own, port2: port } = new MessageChannel();
  // What the project's code prints as it loads has been printed once already.
  const worker = new Worker(script, { workerData: { work, port }, transferList: [port], stdout: true, stderr: true });
  worker.on('error', () => {}).unref();
  return {
    send: (message) => own.postMessage(message),
    receive(): Received[] {
      const messages: Received[] = [];
      for (let next = receiveMessageOnPort(own); next; next = receiveMessageOnPort(own)) messages.push(next.message);
      return messages;
    },
    stop(): void {
      own.close();
      void worker.terminate();
    },
  };
}

/** Numbers that all threads see, starting at 0. */
export function sharedNumbers(length: number): Int32Array {
  return new Int32Array(new SharedArrayBuffer(length * Int32Array.BYTES_PER_ELEMENT));
}

/** Whether this thread is the first to ask for a piece of work. */
export function claim(claims: Int32Array, index: number): boolean {
  return Atomics.compareExchange(claims, index, 0, 1) === 0;
}
