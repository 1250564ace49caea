import type { KeyPatterns } from "../../wire/conventions.ts";

/** Gateways mix the fields of several providers, so these apply to every format. */
export const KEYS: KeyPatterns = {
  protocol:
    /^(?:\$?type|role|object|status|format|signature|p|obfuscation|created_at|createTime|system_fingerprint|jsonPath|custom_id|(?:finish|stop|done)_?reason|(?:|call|tool_?call|tool_?use|message|parentMessage|response|previous_response|source|event|item|thread|run|approval|approval_request|container)_?id)$/i,
  opaque:
    /^(?:(?:reasoning)?encrypted_?(?:content|index|value|stdout)|redacted_?(?:content|data)|thought_?signature|continuation_?token)$/i,
  citation: /cit(?:ation|ed)|annotation|search_?result|source|grounding/i,
  label: /(?:name|model|provider|ur[li]|title|tier|version|channel|type|id|_at)$/i,
  text:
    /^(?:content|text|delta|value|arguments|args|thinking|reasoning|reasoning_content|refusal|transcript|response|answer|token|chunk|message|data|output|outputText|partial_json|completion|generation)$/i,
  reasoning: /reason|think|thought/i,
  echo: /^(?:instructions|tools|prompt|system)$/i,
  toolCall:
    /^(?!mcp|server|\w*(?:search|interpreter))[\w.]*(?:(?:tool|function)[._-]?(?:call|use)|_call$)/i,
  streamId:
    /(?:(?:item|message|stream|artifact|call|run|task|turn)_?id|(?:output|content)_?index)$/i,
  padding: /^(?:p|obfuscation|created_at|createTime|event_id)$/i,
  counter: /^(?:\w+_tokens|\w+TokenCount|sequence_number|created|timestamp|token_id)$/i,
  // Servers such as vLLM can send the token ids of each delta.
  tokenId: /^token_ids?$/i,
  tokenIdParent: /^(?:choices|delta)$/i,
  alternativeToken: /top/i,
};
