// A spend-once store on a Durable Object, for `verifyHistory`. Export `SpentApproval` from the
// Worker, bind it, and pass `store: createDurableSpendStore(env.SPENT)`.
import type { SpendOnceStore } from "../../mod.ts";

interface ObjectState {
  storage: {
    get(key: string): Promise<unknown>;
    put(key: string, value: unknown): Promise<void>;
    delete(key: string): Promise<unknown>;
  };
}

export interface SpentNamespace<Id = unknown> {
  idFromName(name: string): Id;
  get(id: Id): { fetch(url: string, init: RequestInit): Promise<Response> };
}

/** One object for each approval, so that no two users wait on each other. */
export class SpentApproval {
  readonly #storage: ObjectState["storage"];

  constructor(state: ObjectState) {
    this.#storage = state.storage;
  }

  async fetch(request: Request): Promise<Response> {
    if (request.method === "DELETE") return Response.json(await this.#storage.delete("spent"));
    // An object takes no other request while it waits on its storage, so this pair is atomic.
    const isFirst = !await this.#storage.get("spent");
    if (isFirst) await this.#storage.put("spent", true);
    return Response.json(isFirst);
  }
}

export function createDurableSpendStore<Id>(namespace: SpentNamespace<Id>): SpendOnceStore {
  const callObject = (id: string, method: string) =>
    namespace.get(namespace.idFromName(id)).fetch("https://spent.invalid/", { method });
  return {
    spend: async (id) => await (await callObject(id, "POST")).json() === true,
    refund: (id) => callObject(id, "DELETE"),
  };
}
