/** One turn of a {@link CompletionRequest}. */
export interface CompletionMessage {
  /** The author: `system`, `user`, `assistant` or `tool`. */
  role: string;
  /** Text, or the provider's own parts. */
  content?: unknown;
}

/** A request to a model. Fields that are not listed here are passed through unchanged. */
export interface CompletionRequest {
  /** The conversation so far. */
  messages: readonly CompletionMessage[];
  /** The model to ask. */
  model?: string;
}

/** A model's response. Fields that are not listed here are passed through unchanged. */
export interface NexusResponse {
  /** The text of the answer. */
  content: string;
  /** Data about the answer. */
  meta?: {
    /** Set by `completeVerified`. It always describes `content`. */
    verification?: VerificationReport;
    /** Any other metadata from the client. */
    [field: string]: unknown;
  };
}

/** Anything that can complete a request. */
export interface VerificationClient<
  Request extends CompletionRequest = CompletionRequest,
  Response extends NexusResponse = NexusResponse,
> {
  /** Sends `request` to the model once and resolves to its response. */
  complete(request: Request): Promise<Response>;
}

/** `contradicted`: the sources disagree with the claim. `unverified`: they are inconclusive. */
export type FactVerdict = "supported" | "contradicted" | "unverified";

/** The part of the context that is most relevant to a claim. */
export interface FactEvidence {
  /** An index into `context`. */
  passage: number;
  /** The start offset in that passage. */
  start: number;
  /** The exclusive end offset in that passage. */
  end: number;
  /** The span itself. */
  text: string;
}

/** A claim of an answer, with the verdict on it. */
export interface VerificationFact {
  /** The claim, without Markdown or citation marks. */
  text: string;
  /** True only for the verdict `supported`. */
  supported: boolean;
  /** The strength of the support, from 0 to 1. */
  score: number;
  /** The claim's relation to the context. */
  verdict: FactVerdict;
  /** The start offset in the answer. */
  start: number;
  /** The exclusive end offset in the answer. */
  end: number;
  /** Absent when nothing in the context relates to the claim. */
  evidence?: FactEvidence;
  /** A short explanation, such as "the source says 30 days". */
  reason: string;
  /** What the entailment model threw. The claim is then never supported. */
  error?: unknown;
}

/** The result of a revision request. */
export interface RepairRecord {
  /** `revised`: the second answer is returned. `kept`: it was worse. `failed`: there was none. */
  outcome: "revised" | "kept" | "failed";
  /** The model's first answer. */
  first: { content: string; report: VerificationReport };
  /** The model's second answer, unless the repair failed. */
  second?: { content: string; report: VerificationReport };
  /** Why the repair failed. */
  error?: unknown;
}

/** The verdicts on all claims of an answer. */
export interface VerificationReport {
  /** No claim is unsupported (but see `tolerateUnverified`), and the ratio meets the minimum. */
  ok: boolean;
  /** The claims, in order. */
  facts: VerificationFact[];
  /** Those of `facts` that are contradicted or unverified. */
  unsupported: VerificationFact[];
  /** Supported claims over all claims; 1 if there are none. */
  supportRatio: number;
  /** Set by `completeVerified` when it asked for a revision. */
  repair?: RepairRecord;
}

/** An entailment model's result for one claim. */
export interface Entailment {
  /** Whether the claim follows from the context. */
  entailed: boolean;
  /** The strength of the support, from 0 to 1. */
  score: number;
  /** True if the model detects a contradiction. */
  contradicted?: boolean;
  /** If true, `score` is treated as a probability and combined with the built-in check's score. */
  unsure?: boolean;
}

/** An entailment model, which replaces the built-in verdict. */
export interface NliVerifier {
  /** Resolves to whether `claim` follows from `context`, the evidence retrieved for it. */
  verify(claim: string, context: string): Promise<Entailment>;
  /** How many characters of evidence the model can read. Defaults to 1,500. */
  windowChars?: number;
}

/** The sources and the verifier that claims are checked with. */
export interface EvidenceOptions {
  /** The sources: prose, Markdown, JSON or CSV text. */
  context: readonly string[];
  /** An entailment model to use in place of the built-in check. */
  nli?: NliVerifier;
  /** How many calls to `nli` may run at once. Defaults to 4. */
  concurrency?: number;
  /** The answer for insufficient sources, which is not a claim. Defaults to `I don't know.` */
  unknownAnswer?: string;
}

/** Options of `verifyAgainstContext` and `completeVerified`. */
export interface VerificationOptions extends EvidenceOptions {
  /** The lowest `supportRatio` that is `ok`, from 0 to 1. Defaults to 0.85. */
  minSupportRatio?: number;
  /** If true, only `minSupportRatio` limits unverified claims. A contradicted claim still fails. */
  tolerateUnverified?: boolean;
  /** Whether `completeVerified` asks once for a revision of an answer that fails. Defaults to true. */
  repair?: boolean;
}
